package helm

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
)

const ociScheme = "oci://"

// ChartKind says where a chart comes from.
type ChartKind uint8

// The kinds.
const (
	// Indexed is a chart in a repository with an index.yaml.
	Indexed ChartKind = iota
	// OCI is a chart in a registry. Its address is cut at the last slash into Repository and Name.
	OCI
	// Local is a folder or an archive. Name is its absolute path.
	Local
	// Archive has the URL of one archive as its Name.
	Archive
	// Aliased has a Name such as stable/web, whose repository only the user's Helm settings know.
	Aliased
)

// Chart is the chart of a release.
type Chart struct {
	Kind ChartKind
	// Repository is nil unless the kind is [Indexed] or [OCI]. Version is nil for the newest.
	Repository *manifest.Node
	Name       *manifest.Node
	Version    *manifest.Node
	// Digest is the one that an OCI address ends in, if any.
	Digest string
	// Login, unless nil, was taken out of the URL.
	Login *url.Userinfo
}

// InRepository returns a chart of a repository with an index. Repository and version may be nil.
func InRepository(repository, name, version *manifest.Node) Chart {
	chart := Chart{Name: derived(strings.TrimSpace(name.Text), name)}
	if text := strings.TrimSpace(version.Str()); text != "" {
		chart.Version = derived(text, version)
	}
	if repository.Str() != "" {
		chart.Repository = chart.withoutLogin(repository)
	}
	chart.Name = chart.withoutLogin(chart.Name)
	return chart
}

// Locate finds a chart as helm does when it runs in a folder.
func Locate(files *rootfs.Files, dir string, repository, name, version *manifest.Node) Chart {
	chart := InRepository(repository, name, version)
	repository = chart.Repository
	chart.Repository = nil
	reference := chart.Name.Text
	local := reference
	if !filepath.IsAbs(local) {
		local = filepath.Join(dir, local)
	}
	switch {
	case strings.HasPrefix(reference, ociScheme):
		chart.setOCI(chart.Name)
	case strings.HasPrefix(repository.Str(), ociScheme):
		address := path.Join(strings.TrimPrefix(repository.Text, ociScheme), reference)
		chart.setOCI(derived(ociScheme+address, repository, name))
	case strings.Contains(reference, "://"):
		chart.Kind = Archive
	case isPath(reference) || files.IsFile(local) || files.IsFile(filepath.Join(local, "Chart.yaml")):
		chart.Kind = Local
		chart.Name = derived(files.Abs(local), name)
	case repository != nil:
		chart.Repository = repository
	case name.Marks.Has(rendered.Placeholder):
		chart.Repository = chart.Name
	default:
		chart.Kind = Aliased
	}
	return chart
}

func isPath(reference string) bool {
	return filepath.IsAbs(reference) || strings.HasPrefix(reference, ".")
}

func (c *Chart) withoutLogin(address *manifest.Node) *manifest.Node {
	rest, login := cutLogin(address.Str())
	if login == nil {
		return address
	}
	c.Login = login
	return derived(rest, address)
}

// HideLogin keeps the login in a URL out of messages, and reports whether there is one.
func HideLogin(secrets *secret.Set, address string) bool {
	rest, login := cutLogin(address)
	if login == nil {
		return false
	}
	_, after, _ := strings.Cut(address, "://")
	secrets.Add(after[:len(address)-len(rest)-len("@")])
	password, _ := login.Password()
	secrets.Add(password)
	return true
}

// cutLogin takes the user name and password out of a URL. The login is nil if it has none.
func cutLogin(address string) (rest string, login *url.Userinfo) {
	scheme, after, isURL := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(after, "/")
	end := strings.LastIndexByte(authority, '@')
	if !isURL || end < 0 {
		return address, nil
	}
	login = url.User("") // for one that helm could not read either
	if parsed, err := url.Parse("https://" + authority[:end] + "@host"); err == nil && parsed.User != nil {
		login = parsed.User
	}
	return scheme + "://" + after[end+1:], login
}

func (c *Chart) setOCI(address *manifest.Node) {
	slash := strings.LastIndexByte(address.Text, '/')
	name, digest, _ := strings.Cut(address.Text[slash+1:], "@")
	name, tag, hasTag := strings.Cut(name, ":")
	c.Kind = OCI
	c.Repository = derived(address.Text[:slash], address)
	c.Name = derived(name, c.Name, address)
	c.Digest = digest
	if hasTag && c.Version == nil {
		c.Version = derived(tag, address)
	}
}

// ociAddress returns the address of an [OCI] chart, without a version.
func (c *Chart) ociAddress() *manifest.Node {
	return derived(c.Repository.Text+"/"+c.Name.Text, c.Name, c.Repository)
}

// checkFetchable refuses a chart that a controller cannot fetch.
func (c *conversion) checkFetchable(tool string) error {
	chart := c.Chart
	switch chart.Kind {
	case Archive:
		return render.Errorf(chart.Name.Range(), codeRefused,
			"%s cannot install the archive %s", tool, shown(chart.Name)).
			WithHint("name the chart and its repository, or leave the release out with --skip")
	case Aliased:
		return render.Errorf(chart.Name.Range(), codeRefused,
			"the chart %s is no local folder, and only your Helm settings know its repository", shown(chart.Name)).
			WithHint("give the release the repository's URL")
	case Indexed:
		scheme, _, _ := strings.Cut(chart.Repository.Text, "://")
		if scheme != "http" && scheme != "https" && !chart.Repository.Marks.Has(rendered.Placeholder) {
			return render.Errorf(chart.Repository.Range(), codeRefused,
				"%s cannot read the repository %s", tool, shown(chart.Repository)).
				WithHint("it takes https://, http:// and oci://; leave the release out with --skip")
		}
	}
	return nil
}

// pathInGit returns the path of a [Local] chart from the top of the repository.
func (c *conversion) pathInGit(tool string) (*manifest.Node, error) {
	name := c.Chart.Name
	relative, inside := rootfs.Within(c.options.GitRoot, name.Text)
	if !inside {
		return nil, render.Errorf(name.Range(), codeRefused,
			"the chart %s lies outside the repository, so %s cannot read it", shown(name), tool).
			WithHint("move it into the repository, or leave the release out with --skip")
	}
	return derived(filepath.ToSlash(relative), name), nil
}
