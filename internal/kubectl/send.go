package kubectl

import (
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

func (c *call) apply() {
	if c.has("overwrite") && !c.isOn("overwrite") {
		giveUp("it uses %s with --overwrite=false, which is not followed", c.name())
	}
	apply := cluster.Apply{Method: cluster.ClientSideApply, Force: c.isOn("force")}
	if c.isOn("server-side") {
		apply = cluster.Apply{
			Method:  cluster.ServerSideApply,
			Manager: c.value("field-manager").Text,
			Force:   c.isOn("force-conflicts"),
		}
	}
	if c.isOn("server-side") && c.isOn("force") || !c.isOn("server-side") && c.isOn("force-conflicts") {
		c.fail("--force-conflicts goes only with --server-side, and --force only without it")
		return
	}
	c.sendFiles(apply)
}

func (c *call) create() {
	c.sendFiles(cluster.Apply{Method: cluster.Create, SaveConfig: c.isOn("save-config")})
}

func (c *call) replace() {
	apply := cluster.Apply{Method: cluster.Replace, SaveConfig: c.isOn("save-config")}
	if c.isOn("force") {
		apply.Method = cluster.CreateOrReplace
		apply.Force = true
	}
	c.sendFiles(apply)
}

func (c *call) sendFiles(apply cluster.Apply) {
	if len(c.operands) > 0 {
		giveUp("it uses %s in a way that is not followed", c.name())
	}
	c.send(apply, c.manifests())
}

// send makes a step of each object, since one may define the kind of the next.
func (c *call) send(apply cluster.Apply, objects []*manifest.Object) {
	apply.DryRun = c.isDryRun()
	staysOnClient := apply.DryRun && c.value("dry-run").Text != "server"
	for _, object := range objects {
		if !c.place(object) || staysOnClient {
			continue
		}
		apply.Objects = []*manifest.Object{object}
		c.do(apply, cluster.QueryFor(object))
	}
	printsObject := wordlist.Has("yaml json", c.value("output").Text) && len(objects) == 1 && c.status == Success
	isAsWritten := staysOnClient && apply.Method == cluster.Create
	c.out.add(&stream{objects: objects, isUnknown: !printsObject || !isAsWritten})
}

func (c *call) delete() {
	c.out.isUnknown = true
	for _, target := range c.targets(c.operands) {
		c.do(cluster.Delete{Target: target, IgnoreNotFound: c.isOn("ignore-not-found"), DryRun: c.isDryRun()}, target)
	}
}
