package operator

import (
	"maps"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/renderer"
)

// deploymentFolders are where the layouts of the SDK keep the operator's own Deployment, the current one first.
var deploymentFolders = []string{"config/manager", "deploy", "bundle"}

// Env returns the environment of the operator's process: what sources see, over what its own Deployment sets.
func (o *Operator) Env() renderer.Environment { return o.env }

func (o *Operator) addDeployedEnv() {
	env := map[string]string{}
	for _, container := range o.ownDeployment().Get("spec", "template", "spec", "containers").Elements() {
		for _, variable := range container.Get("env").Elements() {
			if value := variable.Get("value"); value.Is(manifest.String) {
				env[variable.Get("name").Str()] = value.Text
			}
		}
	}
	maps.Copy(env, o.env.Visible)
	o.env.Visible = env
}

// ownDeployment returns the first Deployment that looks like the operator's, which may lie in a
// ClusterServiceVersion. It is nil if there is none.
func (o *Operator) ownDeployment() *manifest.Node {
	for _, folder := range deploymentFolders {
		for _, path := range o.manifestsIn(o.resolve(folder), searchDepth) {
			text, _ := o.files.ReadText(path) // these folders also hold patches and templates, which are passed over
			if !strings.Contains(text, "containers") {
				continue
			}
			objects, _ := o.readObjects(o.files.Name(path), text)
			for _, object := range objects {
				isNamedSo := strings.Contains(object.Name(), "operator") || strings.HasSuffix(object.Name(), "manager")
				if object.Kind() == "Deployment" && isNamedSo {
					return object.Root
				}
				if deployments := object.Root.Get("spec", "install", "spec", "deployments").
					Elements(); len(
					deployments,
				) > 0 {
					return deployments[0]
				}
			}
		}
	}
	return nil
}

// hasEarlyImage reports whether the image is from before 1.0, which has the variable meta.
func (o *Operator) hasEarlyImage() bool {
	text, _ := o.files.ReadText(o.resolve("build/Dockerfile")) // only the old layout has this file
	return strings.Contains(text, "/ansible-operator:v0.")
}
