package schema

import "testing"

func TestEveryTypeIsDefined(t *testing.T) {
	for name, known := range loadTypes() {
		if known.Shape == Struct && known.Fields == nil {
			t.Errorf("%s is used but not defined", name)
		}
	}
	for _, kind := range Kinds() {
		if kind.Type() == nil {
			t.Errorf("the type of %s %s is not defined", kind.APIVersion, kind.Name)
		}
	}
}

func TestNewest(t *testing.T) {
	for _, c := range []struct {
		apiVersion string
		kind       string
		release    int
		want       string
	}{
		{"extensions/v1beta1", "Ingress", 18, "networking.k8s.io/v1beta1"},
		{"extensions/v1beta1", "Ingress", 22, "networking.k8s.io/v1"},
		{"autoscaling/v2beta1", "HorizontalPodAutoscaler", Release, "autoscaling/v2"},
		{"events.k8s.io/v1beta1", "Event", Release, "events.k8s.io/v1"},
		{"v1", "Event", Release, "v1"},
		{"rbac.authorization.k8s.io/v1alpha1", "Role", Release, "rbac.authorization.k8s.io/v1"},
	} {
		if got := Find(c.apiVersion, c.kind).Newest(c.release).APIVersion; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
