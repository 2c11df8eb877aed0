package schema

import (
	"slices"
	"strings"
	"sync"
)

// shortNames are those that the server's discovery gives.
var shortNames = map[string]string{
	"CertificateSigningRequest": "csr",
	"ComponentStatus":           "cs",
	"ConfigMap":                 "cm",
	"CronJob":                   "cj",
	"CustomResourceDefinition":  "crd crds",
	"DaemonSet":                 "ds",
	"Deployment":                "deploy",
	"Endpoints":                 "ep",
	"Event":                     "ev",
	"HorizontalPodAutoscaler":   "hpa",
	"IPAddress":                 "ip",
	"Ingress":                   "ing",
	"LimitRange":                "limits",
	"Namespace":                 "ns",
	"NetworkPolicy":             "netpol",
	"Node":                      "no",
	"PersistentVolume":          "pv",
	"PersistentVolumeClaim":     "pvc",
	"Pod":                       "po",
	"PodDisruptionBudget":       "pdb",
	"PodSecurityPolicy":         "psp",
	"PriorityClass":             "pc",
	"ReplicaSet":                "rs",
	"ReplicationController":     "rc",
	"ResourceQuota":             "quota",
	"Service":                   "svc",
	"ServiceAccount":            "sa",
	"StatefulSet":               "sts",
	"StorageClass":              "sc",
	"VolumeAttributesClass":     "vac",
}

// Spellings returns the singular and the regular plural of a kind, in lower case.
func Spellings(kind string) []string {
	singular := strings.ToLower(kind)
	plural := singular + "s"
	switch {
	case kind == "Endpoints":
		plural = singular
	case strings.HasSuffix(singular, "s"):
		plural = singular + "es"
	case strings.HasSuffix(singular, "y") && !strings.HasSuffix(singular, "ay"):
		plural = strings.TrimSuffix(singular, "y") + "ies"
	}
	return []string{singular, plural}
}

// Spelled returns the built-in kinds that have a singular, plural or short name. Those that the server prefers come
// first.
func Spelled(name string) []*Kind { return bySpelling()[name] }

var bySpelling = sync.OnceValue(func() map[string][]*Kind {
	rank := func(kind *Kind) int {
		switch {
		case kind.APIVersion == "v1":
			return 0
		case kind.Newest(Release) == kind:
			return 1
		}
		return 2
	}
	kinds := slices.Clone(Kinds())
	slices.SortStableFunc(kinds, func(a, b *Kind) int { return rank(a) - rank(b) })
	index := map[string][]*Kind{}
	for _, kind := range kinds {
		for _, name := range append(Spellings(kind.Name), strings.Fields(shortNames[kind.Name])...) {
			index[name] = append(index[name], kind)
		}
	}
	return index
})

// IsFieldName reports whether any built-in type has a field of that name.
func IsFieldName(name string) bool { return fieldNames()[name] }

var fieldNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, t := range loadTypes() {
		for name := range t.FieldNames() {
			names[name] = true
		}
	}
	return names
})
