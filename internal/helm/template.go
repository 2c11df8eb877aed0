package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

// template yields the chart's own objects, as the user's helm renders them in a folder of its own.
func (c *conversion) template() error {
	chart := c.Chart
	if anyHas(rendered.Placeholder, c.Name, c.Namespace, chart.Repository, chart.Name, chart.Version) {
		c.result.NotRendered = "its name, namespace or chart is unknown"
		return nil
	}
	dir, err := os.MkdirTemp("", "kubeplain-helm-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	output, err := c.runTemplate(dir)
	if err != nil {
		return err
	}
	if err := c.readObjects(output); err != nil {
		return err
	}
	if c.ifOn(CreateNamespace) != nil {
		namespace := newObject("v1", "Namespace", c.Namespace, nil)
		put(namespace, "metadata.labels.name", c.Namespace)
		c.result.Namespace = c.object(namespace)
	}
	if c.ifOn(ReuseValues) != nil && !c.hasEarlierValues {
		c.report(render.Warning, CodeNoCounterpart,
			c.Step+" reuses the values of the installed release, which are not known", "")
	}
	return nil
}

// runTemplate gives each flag as one word with its value, and the other arguments after --, so that no input can
// become a flag.
func (c *conversion) runTemplate(dir string) (string, error) {
	const valuesFile = "values.yaml"
	if err := os.WriteFile(filepath.Join(dir, valuesFile), manifest.AppendYAML(nil, c.Values.Root), 0o600); err != nil {
		return "", err
	}
	reference, args, err := c.fetchArguments(dir)
	if err != nil {
		return "", err
	}
	args = append(args, "--no-hooks", "--namespace="+c.Namespace.Text, "--values="+valuesFile)
	for _, setter := range c.Values.integerSetters(c.Values.Root, "") {
		args = append(args, "--set="+setter)
	}
	if !c.take(SkipCRDs).IsTrue() {
		args = append(args, "--include-crds")
	}
	if c.take(SkipSchemaValidation).IsTrue() {
		args = append(args, "--skip-schema-validation")
	}
	if c.options.KubeVersion != "" {
		args = append(args, "--kube-version="+c.options.KubeVersion)
	}
	args = append(args, "--", c.Name.Text, reference)
	return c.runHelm(dir, append([]string{"template"}, args...))
}

// fetchArguments returns the chart as helm is to name it, with the flags that say where it is.
func (c *conversion) fetchArguments(dir string) (reference string, flags []string, err error) {
	chart := c.Chart
	if chart.Kind == Local {
		return c.copyChart(dir)
	}
	if chart.Version != nil {
		flags = append(flags, "--version="+chart.Version.Text)
	}
	if c.take(PlainHTTP).IsTrue() {
		flags = append(flags, "--plain-http")
	}
	switch {
	case chart.Kind == OCI:
		return strings.TrimSuffix(chart.ociAddress().Text+"@"+chart.Digest, "@"), flags, nil
	case chart.Kind != Indexed:
		return chart.Name.Text, flags, nil
	case !c.hasCredentials():
		return chart.Name.Text, append(flags, "--repo="+chart.Repository.Text), nil
	}
	settings, err := c.logIn(dir)
	return privateAlias + "/" + chart.Name.Text, append(flags, settings...), err
}

const privateAlias = "private"

// logIn adds the repository to settings of its own, and returns the flags that name them. On a command line, every
// user of the machine could read the password.
func (c *conversion) logIn(dir string) ([]string, error) {
	const settingsFile = "repositories.yaml"
	password, _ := c.Chart.Login.Password()
	entry := manifest.NewMap()
	put(entry, "name", manifest.NewString(privateAlias))
	put(entry, "url", c.Chart.Repository)
	put(entry, "username", cmp.Or(c.take(Username), manifest.NewString(c.Chart.Login.Username())))
	put(entry, "password", cmp.Or(c.take(Password), manifest.NewString(password)))
	put(entry, "pass_credentials_all", manifest.NewBool(c.take(PassCredentials).IsTrue()))
	if entry.Contains(rendered.Placeholder) {
		return nil, render.Errorf(c.At, render.CodeMissing, "the login for the repository of %s is not known", c.Step).
			WithHint("supply it with --var or --var-file")
	}
	settings := manifest.NewMap(manifest.Field{Key: "repositories", Value: manifest.NewList(entry)})
	if err := os.WriteFile(filepath.Join(dir, settingsFile), manifest.AppendYAML(nil, settings), 0o600); err != nil {
		return nil, err
	}
	flags := []string{"--repository-config=" + settingsFile, "--repository-cache=repository-cache"}
	_, err := c.runHelm(dir, append([]string{"repo", "update"}, flags...))
	return flags, err
}

// readObjects reads what helm printed. Nothing tells which of it a marked value went into, so all of it is marked.
func (c *conversion) readObjects(output string) error {
	_, manifests, _ := strings.Cut("\n"+output, "\n---\n") // before it, helm may tell what it has downloaded
	c.budget.Admit(len(manifests))
	document := &rendered.Document{Text: manifests, Origin: c.At}
	objects, problems := manifest.Read(c.budget, document)
	isProtected := anyHas(rendered.Protected, c.nodes()...)
	for _, problem := range problems {
		if problem.Severity != render.Error {
			continue
		}
		reason := problem.Message
		if isProtected {
			reason = withheldReason
		}
		return render.Errorf(c.At, problem.Code, "the output of the chart of %s cannot be read: %s", c.Step, reason)
	}
	catalog := kube.NewCatalog(objects)
	for _, object := range objects {
		if object.Namespace() == "" && object.Root.Get("metadata").Is(manifest.Map) && catalog.Namespaced(object) {
			put(object.Root, "metadata.namespace", c.Namespace)
		}
		if isProtected {
			c.protect(object)
		}
		if anyHas(rendered.Placeholder, c.Values.Root, c.take(SkipCRDs)) {
			object.Root.Marks |= rendered.Placeholder
		}
		c.add(object.Root)
	}
	return nil
}

// protect protects the content of an object, and the names and keys that spell out a protected value.
func (c *conversion) protect(object *manifest.Object) {
	secret.MarkContent(object)
	known := &secret.Set{}
	for _, root := range c.nodes() {
		root.Walk(func(node *manifest.Node) {
			if node.Marks.Has(rendered.Protected) {
				known.Add(node.Text)
			}
		})
	}
	known.MarkKnown(object.Root)
}
