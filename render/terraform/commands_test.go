package terraform_test

import (
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render/terraform"
)

func TestBlocksThatRunCommands(t *testing.T) {
	const folder = "/var/lib/rancher/k3s/server/manifests"
	for block, isStep := range map[string]bool{
		"resource \"shell_script\" \"a\" {\n lifecycle_commands { create = \"helm install a b\" }\n}": true,
		`resource "ssh_resource" "a" { commands = ["kubectl create ns a"] }`:                          true,
		`resource "ssh_resource" "a" { commands = ["uptime"] }`:                                       false,
		`resource "ansible_playbook" "a" { playbook = "site.yml" }`:                                   true,
		`resource "remote_file" "a" { path = "` + folder + `/a.yaml" }`:                               true,
		`resource "local_file" "a" { filename = "kubeconfig" }`:                                       false,
		`resource "aws_instance" "a" { user_data = "kubeadm init" }`:                                  true,
		`resource "aws_instance" "a" { user_data = "path: ` + folder + `/a" }`:                        true,
		`resource "aws_instance" "a" { user_data = "./setup.sh; make deploy" }`:                       false,
		`data "external" "a" { program = ["sh", "-c", "kubectl create ns a"] }`:                       true,
		`data "external" "a" { program = ["./token.sh"] }`:                                            false,
	} {
		if got := summary(steps(t, files{"main.tf": block}, terraform.Options{})); (len(got) == 1) != isStep {
			t.Errorf("%s: the steps are %q", block, got)
		}
	}
}

func TestASecretThatACommandAppliesIsProtected(t *testing.T) {
	module := files{"main.tf": provisioner("a", "kubectl apply -f ${local_file.a.filename}") + `
		resource "local_file" "a" {
		  filename = "secret.yaml"
		  content  = yamlencode({ apiVersion = "v1", kind = "Secret", stringData = { pin = "plum-41" } })
		}
		resource "ssh_resource" "a" { commands = ["kubectl create secret generic a --from-literal=pin=plum-41"] }
		resource "talos_machine_configuration_apply" "a" { machine_configuration_input = "plum-41" }
		resource "shell_script" "a" {
		  lifecycle_commands { create = "helm install a b" }
		  sensitive_environment = { PIN = "plum-41" }
		}
		resource "ssh_sensitive_resource" "a" {
		  commands = ["kubectl apply -f a"]
		  file { content = "plum-41" }
		}
		resource "ssh_resource" "later" {
		  commands   = ["kubectl apply -f a"]
		  depends_on = [null_resource.database]
		}
		` + provisioner("database", "mysql -pplum-41")}
	for _, step := range steps(t, module, terraform.Options{}).Steps {
		arguments := step.Action.(cluster.NotRendered).Arguments
		whole := string(manifest.AppendJSON(nil, arguments))
		masked := string(manifest.AppendJSON(nil, secret.Mask(arguments)))
		if !strings.Contains(whole, "plum-41") || strings.Contains(masked, "plum-41") {
			t.Errorf("%s should hold the value, and protect it: %s", step.Name, masked)
		}
	}
}
