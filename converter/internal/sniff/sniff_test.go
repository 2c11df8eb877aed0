package sniff

import "testing"

func TestByName(t *testing.T) {
	for name, want := range map[string]Language{
		"a.yml.j2": Jinja, "A.JINJA2": Jinja, "main.tf": Terraform, "main.tf.json": Terraform, "main.tofu": Terraform,
		"a.json": Manifests, "a.yml": Manifests, "a.tfvars": "", "README": "",
	} {
		if got := ByName(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestByText(t *testing.T) {
	for text, want := range map[string]Language{
		"---\n# play\n- name: a\n  hosts: all\n":                 Ansible,
		"- ansible.builtin.import_playbook: a.yml\n":             Ansible,
		`[{"hosts": "all"}]`:                                     Ansible,
		"- k8s:\n    definition:\n      hosts: [a]\n":            Manifests,
		"/* a\n b */\nresource \"kubectl_manifest\" \"a\" {\n}":  Terraform,
		`{"resource": {"kubectl_manifest": {}}}`:                 Terraform,
		"data: {a: b}\nkind: ConfigMap\n":                        Manifests,
		"apiVersion: networking.istio.io/v1\nspec:\n  hosts: []": Manifests,
	} {
		if got := ByText(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestKubectlDiffFiles(t *testing.T) {
	for name, want := range map[string]bool{"v1.Namespace..demo": true, "apps.v1.Deployment.shop.main.tf": true, "app.v1.prod.tf": false} {
		if IsKubectlDiffFile(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
