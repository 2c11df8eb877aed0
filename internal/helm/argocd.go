package helm

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

const (
	argoName      = "Argo CD"
	argoGroup     = "argoproj.io"
	argoKind      = "Application"
	argoNamespace = "argocd"
	// inCluster is Argo CD's address of the cluster that it runs in.
	inCluster = "https://kubernetes.default.svc"
)

// argoCD yields an Application. It has no automated sync, so nothing changes until someone has read Argo CD's diff.
func (c *conversion) argoCD() error {
	if err := c.checkFetchable(argoName); err != nil {
		return err
	}
	source, err := c.argoSource()
	if err != nil {
		return err
	}
	put(source, "helm.releaseName", c.Name)
	put(source, "helm.skipCrds", c.ifOn(SkipCRDs))
	put(source, "helm.skipSchemaValidation", c.ifOn(SkipSchemaValidation))
	put(source, "helm.passCredentials", c.ifOn(PassCredentials))
	put(source, "helm.valuesObject", c.valuesIfAny())

	application := newObject(argoGroup+"/v1alpha1", argoKind, c.qualifiedName(), manifest.NewString(argoNamespace))
	put(application, "spec.project", manifest.NewString("default"))
	put(application, "spec.destination.server", manifest.NewString(inCluster))
	put(application, "spec.destination.namespace", c.Namespace)
	put(application, "spec.source", source)
	if create := c.ifOn(CreateNamespace); create != nil {
		option := derived("CreateNamespace="+create.Text, create)
		put(application, "spec.syncPolicy.syncOptions", manifest.NewList(option))
	}
	c.add(application)
	hasCertificate := c.take(Certificate) != nil
	if c.hasCredentials() || hasCertificate {
		c.report(render.Warning, CodeCredentials,
			"the repository of "+c.Step+" needs credentials or certificates, which are not written",
			"give them to Argo CD in a repository Secret, as `argocd repo add` does")
	}
	c.reportLeftovers(argoName)
	return nil
}

func (c *conversion) argoSource() (*manifest.Node, error) {
	source := manifest.NewMap()
	chart := c.Chart
	if chart.Kind != Local {
		if chart.Digest != "" {
			return nil, render.Errorf(chart.Name.Range(), codeRefused, "a Helm source of Argo CD takes no digest").
				WithHint("name the chart's version, or leave the release out with --skip")
		}
		put(source, "repoURL", derived(strings.TrimPrefix(chart.Repository.Text, ociScheme), chart.Repository))
		put(source, "chart", chart.Name)
		put(source, "targetRevision", cmp.Or(chart.Version, manifest.NewString("*")))
		return source, nil
	}
	path, err := c.pathInGit(argoName)
	switch {
	case err != nil:
		return nil, err
	case c.files.IsFile(chart.Name.Text):
		return nil, render.Errorf(path.Range(), codeRefused, "Argo CD cannot install the archive %s", shown(path)).
			WithHint("unpack it, and name the folder")
	case c.options.GitURL() == "":
		return nil, render.Errorf(path.Range(), codeRefused,
			"Argo CD needs the URL of the git repository that has the chart %s", shown(path)).
			WithHint("git knows no remote here; add one, or give convert the URL with --repo-url")
	}
	put(source, "repoURL", manifest.NewString(c.options.GitURL()))
	put(source, "path", path)
	put(source, "targetRevision", manifest.NewString(cmp.Or(c.options.GitBranch, "HEAD")))
	return source, nil
}

// Installed returns the form of an object that stands for a release, and the release's name. The form is empty for
// any other object.
func Installed(object *manifest.Object) (Form, string) {
	spec := object.Root.Get("spec")
	switch {
	case isFluxRelease(object):
		return Flux, cmp.Or(spec.Get("releaseName").Str(), object.Name())
	case object.Kind() == argoKind && object.Group() == argoGroup && spec.Get("source", "helm") != nil:
		return ArgoCD, cmp.Or(spec.Get("source", "helm", "releaseName").Str(), object.Name())
	}
	return "", ""
}
