package rules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const maxAnnotationBytes = 256 << 10

func metadataRules() table {
	return table{
		"meta.LabelSelector": {at("matchLabels", labels)},
		"meta.LabelSelectorRequirement": {
			needs("key", labelKey),
			needs("operator", oneOf("In NotIn Exists DoesNotExist")),
			valuesFitOperator(),
			since(27, at("values[]", labelValue)),
		},
	}
}

func valuesFitOperator() check {
	return all(
		when(field.Is("operator", "In", "NotIn"), required("values")),
		when(field.Is("operator", "Exists", "DoesNotExist"), forbidden("values", "with Exists or DoesNotExist")),
	)
}

// nameFormat returns the check of a kind's names, or nil for a kind that is a question and has none.
func nameFormat(kind *schema.Kind) check {
	switch kind.Group() {
	case "authentication.k8s.io", "authorization.k8s.io":
		return nil
	case "rbac.authorization.k8s.io", "certificates.k8s.io":
		return pathSegment
	}
	switch kind.Name {
	case "Namespace":
		return dnsLabel
	case "StatefulSet":
		return all(before(27, subdomain), since(27, dnsLabel))
	case "Service":
		return serviceName
	case "IPAddress":
		return strictIP
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy",
		"ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding":
		return all(subdomain, gated("ManifestBasedAdmissionControlConfig", notStaticName))
	case "PodDisruptionBudget", "APIService", "Event", "StorageVersion", "LeaseCandidate":
		return pathSegment
	}
	return subdomain
}

// objectMetadata checks the metadata of a whole object. With no format, its name is not looked at.
func objectMetadata(name check) check {
	named := all()
	if name != nil {
		named = all(
			when(field.Lacks("metadata.generateName"), required("metadata.name")),
			at("metadata.name", name),
			at("metadata.generateName", namePrefix(name)),
		)
	}
	return all(named, at(
		"metadata",
		at("namespace", dnsLabel),
		labelsAndAnnotations,
		at("finalizers[]", qualifiedName),
		at("ownerReferences[]", required("apiVersion kind name uid")),
		at("ownerReferences", oneController),
	))
}

// namePrefix checks a name as it would be with the suffix that the server adds.
func namePrefix(name check) check {
	const maxPrefixLength = 58
	return func(p *place) {
		prefix := p.node.Text[:min(len(p.node.Text), maxPrefixLength)]
		name(p.parent.entry(p.key, manifest.NewString(prefix+"xxxxx").From(p.node)))
	}
}

func labelsAndAnnotations(metadata *place) {
	at("labels", labels)(metadata)
	at(
		"annotations",
		keys(caseInsensitive(invalidLabel, nameForm+", after an optional domain and /", isQualifiedName)),
		func(p *place) {
			if size := bytesOf(p.node, true); size > maxAnnotationBytes {
				p.refuse(outOfRange, "has %d bytes, but may have at most %d", size, maxAnnotationBytes)
			}
		},
	)(metadata)
}

func bytesOf(node *manifest.Node, withKeys bool) (size int) {
	for _, entry := range node.Entries() {
		size += len(entry.Value.Text)
		if withKeys {
			size += len(entry.Key)
		}
	}
	return size
}

func oneController(p *place) {
	controllers := slices.DeleteFunc(slices.Clone(p.node.Items), field.Not(field.Is("controller", "true")))
	if len(controllers) > 1 && !controllers[0].Equal(controllers[1]) {
		p.refuse(conflictingFields, "has more than one controller")
	}
}

func limitsFinalizers(kind *schema.Kind) bool {
	const groups = "apps autoscaling batch discovery flowcontrol networking rbac resource scheduling storage"
	group, _, _ := strings.Cut(kind.Group(), ".")
	return kind.Name != "Event" && (group == "" || slices.Contains(strings.Fields(groups), group))
}

// finalizerName allows a name without a domain only if it is one of Kubernetes' own.
func finalizerName(p *place) {
	if !strings.Contains(p.node.Text, "/") &&
		!slices.Contains([]string{"kubernetes", "orphan", "foregroundDeletion"}, p.node.Text) {
		p.mustBe(invalidName, "a name with a domain, such as example.com/cleanup")
	}
}

// selectsTemplate checks that a workload's selector picks the pods of its own template.
func selectsTemplate(spec *place) {
	selector := spec.get("selector")
	templateLabels := spec.get("template.metadata.labels")
	if selector.node == nil || templateLabels.isUnknown() {
		return
	}
	if field.HasPlaceholder(selector.node) || field.HasPlaceholder(templateLabels.node) {
		return
	}
	label := templateLabels.node.Finder()
	mismatch := func(p *place) {
		p.refuse(invalidSelector, "does not match %s", templateLabels.path()).
			withHint("give the template every label that the selector asks for")
	}
	matchLabels := "matchLabels{}"
	if spec.object.Kind() == "ReplicationController" {
		matchLabels = "{}"
	}
	at(matchLabels, func(wanted *place) {
		if has := label(wanted.key); has == nil || has.Text != wanted.node.Text {
			mismatch(wanted)
		}
	})(selector)
	at("matchExpressions[]", func(requirement *place) {
		if !meetsRequirement(label(requirement.node.Get("key").Str()), requirement.node) {
			mismatch(requirement)
		}
	})(selector)
}

// meetsRequirement takes the value of a label, or nil. An unknown operator is left to another rule.
func meetsRequirement(label, requirement *manifest.Node) bool {
	isIn := label != nil && slices.ContainsFunc(requirement.Get("values").Elements(), field.Is("", label.Text))
	switch requirement.Get("operator").Str() {
	case "In":
		return isIn
	case "NotIn":
		return !isIn
	case "Exists":
		return label != nil
	case "DoesNotExist":
		return label == nil
	}
	return true
}

func selectsSomething(selector *place) {
	if len(selector.node.Fields) == 0 {
		selector.refuse(invalidSelector, "is empty").
			withHint("give it matchLabels")
	}
}
