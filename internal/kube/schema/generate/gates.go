package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
)

// readGates returns, for each feature gate of a release, whether it is on by default.
func readGates(r release) (map[string]bool, error) {
	root, err := download(fmt.Sprintf("k8s.io/kubernetes@v1.%d.%d", r.minor, r.server))
	if err != nil {
		return nil, err
	}
	names, err := filepath.Glob(filepath.Join(root, "pkg", "features", "*kube_features.go"))
	if err != nil {
		return nil, err
	}
	gates := map[string]bool{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			return nil, err
		}
		ast.Inspect(file, func(node ast.Node) bool {
			entry, isEntry := node.(*ast.KeyValueExpr)
			if isEntry {
				readGate(entry, gates)
			}
			return !isEntry
		})
	}
	if len(gates) == 0 {
		return nil, fmt.Errorf("%s has no feature gates in pkg/features", root)
	}
	return gates, nil
}

// readGate reads an entry of a map of gates. It may list a stage for each release, the current one last.
func readGate(entry *ast.KeyValueExpr, gates map[string]bool) {
	ast.Inspect(entry.Value, func(node ast.Node) bool {
		if setting, ok := node.(*ast.KeyValueExpr); ok && lastName(setting.Key) == "Default" {
			gates[lastName(entry.Key)] = lastName(setting.Value) == "true"
		}
		return true
	})
}

// lastName returns a name without its package.
func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// unmarkedGates has the fields that the server drops behind a gate although their comments name none.
var unmarkedGates = map[string]string{
	"EndpointHints.forNodes":            "PreferSameTrafficDistribution",
	"JobSpec.backoffLimitPerIndex":      "JobBackoffLimitPerIndex",
	"JobSpec.managedBy":                 "JobManagedBy",
	"JobSpec.maxFailedIndexes":          "JobBackoffLimitPerIndex",
	"JobSpec.podReplacementPolicy":      "JobPodReplacementPolicy",
	"JobSpec.successPolicy":             "JobSuccessPolicy",
	"Lifecycle.stopSignal":              "ContainerStopSignals",
	"PodAffinityTerm.matchLabelKeys":    "MatchLabelKeysInPodAffinity",
	"PodAffinityTerm.mismatchLabelKeys": "MatchLabelKeysInPodAffinity",
	"PodSpec.hostUsers":                 "UserNamespacesSupport",
	"ResourceAttributes.fieldSelector":  "AuthorizeWithSelectors",
	"ResourceAttributes.labelSelector":  "AuthorizeWithSelectors",
	"VolumeProjection.podCertificate":   "PodCertificateRequest",
}

// gatesOf returns the gates that a field needs. Its path is the struct's name and its own.
func gatesOf(path string, f *ast.Field) (gates []string) {
	if gate, ok := unmarkedGates[path]; ok {
		return []string{gate}
	}
	for line := range strings.Lines(f.Doc.Text()) {
		if names, ok := strings.CutPrefix(strings.TrimSpace(line), "+featureGate="); ok {
			gates = append(gates, strings.Split(names, ",")...)
		}
	}
	return gates
}
