package kube_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/kube/upgrade"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

func version(t testing.TB, text string) kube.Version {
	t.Helper()
	target, err := kube.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestParseVersion(t *testing.T) {
	for _, text := range []string{"v1.34", "1.34.3", "v1.34.3-eks-1", "1.34+"} {
		if version(t, text) != version(t, "1.34") {
			t.Errorf("%s is not 1.34", text)
		}
	}
	if version(t, "") != version(t, fmt.Sprint("1.", schema.Release)) {
		t.Error("the default target is not the newest release")
	}
	for _, text := range []string{"34", "1", "1.", "2.1", "1.x", "1.34.", "1.-3", "latest"} {
		if _, err := kube.ParseVersion(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestUpgrade(t *testing.T) {
	for pair := range slices.Chunk(readFiles(t, "testdata/removed.yaml"), 2) {
		if paths := differences(pair[0], pair[1], nil); paths != nil {
			t.Errorf("%s differs from its successor at %v", pair[0], paths)
		}
		if warnings := kube.Upgrade(pair[0], version(t, "")); warnings != nil || !pair[0].Root.Equal(pair[1].Root) {
			t.Errorf("got %s with %v\nwant %s", asJSON(pair[0].Root), warnings, asJSON(pair[1].Root))
		}
	}
}

func TestUpgradeAimsAtTheTarget(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, rest, target, want, warning string }{
		{"batch/v1beta1", "CronJob", "", "1.24", "batch/v1beta1", ""},
		{"batch/v1beta1", "CronJob", "", "1.25", "batch/v1", ""},
		{"autoscaling/v1", "HorizontalPodAutoscaler", "", "1.34", "autoscaling/v1", ""},
		{"flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", "", "1.27", "flowcontrol.apiserver.k8s.io/v1beta3", ""},
		{"extensions/v1beta1", "PodSecurityPolicy", "", "1.20", "policy/v1beta1", ""},
		{"policy/v1beta1", "PodSecurityPolicy", "", "1.34", "policy/v1beta1", "no successor"},
		{
			"admissionregistration.k8s.io/v1beta1", "ValidatingWebhookConfiguration", "webhooks: [{name: a}]", "1.34",
			"admissionregistration.k8s.io/v1", "sideEffects",
		},
		{
			"certificates.k8s.io/v1beta1", "CertificateSigningRequest", "", "1.34", "certificates.k8s.io/v1",
			"signerName",
		},
	} {
		object := read(t, "apiVersion: "+c.apiVersion+"\nkind: "+c.kind+"\n"+c.rest)[0]
		said := ""
		for _, warning := range kube.Upgrade(object, version(t, c.target)) {
			said += warning.Message + warning.Hint
		}
		if object.APIVersion() != c.want || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%+v: got %s and %q", c, object.APIVersion(), said)
		}
	}
}

// A field that the successor does not have needs a conversion, or the upgraded object would be refused.
func TestEveryFieldOfARemovedVersionHasAPlace(t *testing.T) {
	target := version(t, "1.40")
	for _, kind := range schema.Kinds() {
		if kind.Removed == 0 || upgrade.IsRedesigned(kind) || kind.Newest(40) == nil ||
			kind.Type().Shape != schema.Struct {
			continue
		}
		object := read(t, "apiVersion: "+kind.APIVersion+"\nkind: "+kind.Name)[0]
		fillEveryField(object.Root, kind.Type(), nil)
		kube.Upgrade(object, target)
		for _, finding := range kube.NewCatalog(nil).Validate(newBudget(), []*manifest.Object{object}, target) {
			if finding.Code == "unknown-field" || finding.Code == "wrong-type" {
				t.Errorf("%s: %s", kind.APIVersion, finding.Message)
			}
		}
	}
}

func fillEveryField(node *manifest.Node, t *schema.Type, outer []string) {
	sample := func(t *schema.Type) *manifest.Node {
		value := field.FromJSON([...]string{
			"1", "true", "1", "1", "1", `"a"`, `"AAAA"`, `"2024-05-01T12:00:00Z"`, "1", "1", "1", "[]", "{}", "{}",
		}[t.Shape])
		fillEveryField(value, t, outer)
		return value
	}
	switch {
	case t.Shape == schema.List:
		node.Items = append(node.Items, sample(t.Item))
	case t.Shape == schema.Struct && !slices.Contains(outer, t.Name):
		outer = append(outer, t.Name)
		for _, f := range t.Fields {
			if node.Get(f.Name) == nil && f.Removed == 0 {
				node.Set(f.Name, sample(f.Type))
			}
		}
	}
}
