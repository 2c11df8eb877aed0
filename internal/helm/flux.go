package helm

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

const (
	fluxName       = "Flux"
	fluxGroup      = "helm.toolkit.fluxcd.io"
	fluxSourceAPI  = "source.toolkit.fluxcd.io/v1"
	fluxKind       = "HelmRelease"
	fluxInterval   = "10m"
	chartMediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// fluxSystem is the namespace, and the name of the GitRepository, that `flux bootstrap` makes.
	fluxSystem = "flux-system"
)

// flux yields a HelmRelease and its source. Each release has a source of its own, so that no two steps, modules or
// playbooks share an object, and each can be converted, withheld or left out alone.
func (c *conversion) flux() error {
	if err := c.checkFetchable(fluxName); err != nil {
		return err
	}
	name := c.qualifiedName()
	release := fluxObject(fluxGroup+"/v2", fluxKind, name)
	put(release, "spec.interval", manifest.NewString(fluxInterval))
	// With these three, Flux finds the installed release and upgrades it.
	put(release, "spec.releaseName", c.Name)
	put(release, "spec.targetNamespace", c.Namespace)
	put(release, "spec.storageNamespace", c.Namespace)
	spec := release.Get("spec")
	if err := c.fluxChart(spec, name); err != nil {
		return err
	}
	c.fluxActions(spec)
	put(spec, "values", c.valuesIfAny())
	c.add(release)
	c.reportLeftovers(fluxName)
	return nil
}

// fluxObject starts an object in Flux's own namespace, since on a new cluster the release's may not exist yet.
func fluxObject(apiVersion, kind string, name *manifest.Node) *manifest.Node {
	return newObject(apiVersion, kind, name, manifest.NewString(fluxSystem))
}

func (c *conversion) fluxChart(spec, name *manifest.Node) error {
	if c.Chart.Kind == Local {
		path, err := c.pathInGit(fluxName)
		if err != nil {
			return err
		}
		put(spec, "chart.spec.chart", derived("./"+path.Text, path))
		put(spec, "chart.spec.sourceRef.kind", manifest.NewString("GitRepository"))
		put(spec, "chart.spec.sourceRef.name", manifest.NewString(fluxSystem))
		return nil
	}
	var source *manifest.Node
	reference := "chartRef"
	if c.Chart.Kind == OCI {
		source = c.ociRepository(name)
	} else {
		source = fluxObject(fluxSourceAPI, "HelmRepository", name)
		put(source, "spec.url", c.Chart.Repository)
		put(source, "spec.passCredentials", c.ifOn(PassCredentials))
		put(spec, "chart.spec.chart", c.Chart.Name)
		put(spec, "chart.spec.version", c.Chart.Version)
		reference = "chart.spec.sourceRef"
	}
	put(source, "spec.interval", manifest.NewString(fluxInterval))
	put(spec, reference+".kind", source.Get("kind"))
	put(spec, reference+".name", name)
	c.fluxSecrets(source, name)
	c.add(source)
	return nil
}

// versionRange matches what helm looks up among the tags, and does not take for one.
var versionRange = lazy.Regexp(`[<>=~^*|, ]|^v?\d+(\.\d+)?(\.[xX])*$|^[xX]$`)

func (c *conversion) ociRepository(name *manifest.Node) *manifest.Node {
	source := fluxObject(fluxSourceAPI, "OCIRepository", name)
	put(source, "spec.url", c.Chart.ociAddress())
	switch version := c.Chart.Version; {
	case c.Chart.Digest != "":
		put(source, "spec.ref.digest", derived(c.Chart.Digest, c.Chart.Name))
	case version == nil: // no ref would mean the tag latest
		put(source, "spec.ref.semver", manifest.NewString("*"))
	case versionRange().MatchString(version.Text):
		put(source, "spec.ref.semver", version)
	default: // a tag cannot have a plus, so helm pushes it as an underscore
		put(source, "spec.ref.tag", derived(strings.ReplaceAll(version.Text, "+", "_"), version))
	}
	put(source, "spec.layerSelector.mediaType", manifest.NewString(chartMediaType))
	put(source, "spec.layerSelector.operation", manifest.NewString("copy"))
	put(source, "spec.insecure", c.ifOn(PlainHTTP))
	return source
}

// fluxSecrets refers to the Secrets that a source needs, and tells the user to create them.
func (c *conversion) fluxSecrets(source, name *manifest.Node) {
	refer := func(field, suffix, content string) {
		secretName := derived(name.Text+suffix, name)
		put(source, "spec."+field+".name", secretName)
		c.report(render.Warning, CodeCredentials,
			"the repository of "+c.Step+" needs the Secret "+fluxSystem+"/"+shown(secretName)+", which is not written",
			"create it "+content)
	}
	switch {
	case !c.hasCredentials():
	case c.Chart.Kind == OCI:
		refer("secretRef", "-login", "with `flux create secret oci`")
	default:
		refer("secretRef", "-login", "with the keys username and password")
	}
	if c.take(Certificate) != nil {
		refer("certSecretRef", "-tls", "with the keys ca.crt, tls.crt and tls.key, as far as the repository needs them")
	}
}

// fluxActions says how to install and upgrade. It also writes what the source leaves to a default that is not Flux's.
func (c *conversion) fluxActions(spec *manifest.Node) {
	put(spec, "timeout", c.take(Timeout))
	put(spec, "maxHistory", c.take(MaxHistory))
	put(spec, "install.createNamespace", c.ifOn(CreateNamespace))
	put(spec, "install.replace", c.ifOn(Replace))
	put(spec, "install.crds", derived("Skip", c.ifOn(SkipCRDs)))
	put(spec, "upgrade.force", c.ifOn(Force))
	put(spec, "upgrade.cleanupOnFail", c.ifOn(CleanupOnFail))
	put(spec, "upgrade.preserveValues", c.ifOn(ReuseValues))
	noWait := c.ifOff(Wait)
	if c.take(Atomic).IsTrue() { // it implies waiting
		noWait = nil
	}
	noWaitForJobs := c.ifOff(WaitForJobs)
	if noWait.IsTrue() {
		noWaitForJobs = nil
	}
	for _, action := range []string{"install.", "upgrade."} {
		put(spec, action+"disableWait", noWait)
		put(spec, action+"disableWaitForJobs", noWaitForJobs)
		put(spec, action+"disableTakeOwnership", c.ifOff(TakeOwnership))
		put(spec, action+"disableHooks", c.ifOn(DisableHooks))
		put(spec, action+"disableOpenAPIValidation", c.ifOn(DisableOpenAPIValidation))
		put(spec, action+"disableSchemaValidation", c.ifOn(SkipSchemaValidation))
		put(spec, action+"remediation.remediateLastFailure", c.ifOn(Atomic))
	}
}

// AddDependencies makes the HelmRelease among some objects wait for those among others.
func AddDependencies(objects, earlier []*manifest.Object, at render.Range) {
	index := slices.IndexFunc(objects, isFluxRelease)
	if index < 0 {
		return
	}
	dependencies := manifest.NewList().At(at)
	for _, object := range earlier {
		if !isFluxRelease(object) {
			continue
		}
		reference := manifest.NewMap()
		put(reference, "name", object.Root.Get("metadata", "name"))
		reference.Walk(func(node *manifest.Node) { node.At(at) })
		dependencies.Items = append(dependencies.Items, reference)
	}
	slices.SortFunc(dependencies.Items, func(a, b *manifest.Node) int {
		return strings.Compare(a.Get("name").Text, b.Get("name").Text)
	})
	put(objects[index].Root, "spec.dependsOn", dependencies)
}

// DropDependencies keeps a HelmRelease from waiting for ever for those among some objects that Flux will not get.
// It reports whether it changed the object.
func DropDependencies(object *manifest.Object, absent []*manifest.Object) bool {
	dependencies := object.Root.Get("spec", "dependsOn")
	if dependencies == nil || !isFluxRelease(object) {
		return false
	}
	count := len(dependencies.Items)
	dependencies.Items = slices.DeleteFunc(dependencies.Items, func(reference *manifest.Node) bool {
		return slices.ContainsFunc(absent, func(other *manifest.Object) bool {
			return isFluxRelease(other) && other.Cluster == object.Cluster &&
				other.Name() == reference.Get("name").Str()
		})
	})
	if len(dependencies.Items) == 0 {
		object.Root.Get("spec").Delete("dependsOn")
	}
	return len(dependencies.Items) < count
}

func isFluxRelease(object *manifest.Object) bool {
	return object.Kind() == fluxKind && object.Group() == fluxGroup
}
