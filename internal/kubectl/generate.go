package kubectl

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

const (
	subjectFlags  = "clusterrole user group serviceaccount "
	registryFlags = "docker-server docker-username docker-password docker-email"
	rbacGroup     = "rbac.authorization.k8s.io"
)

// generator returns the verb that creates the object which a function fills in.
func generator(fill func(c *call, root *manifest.Node), flags string) verb {
	follow := func(c *call) {
		if len(c.operands) != 1 || c.operands[0].Text == "" {
			giveUp("it uses %s in a way that kubectl refuses", c.name())
		}
		root := c.mapOf("apiVersion", "v1", "kind", "")
		root.Set("metadata", nested(c.node(c.operands[0]), "name"))
		fill(c, root)
		object := &manifest.Object{Root: root, Origin: c.Step.At}
		c.send(cluster.Apply{Method: cluster.Create, SaveConfig: c.isOn("save-config")}, []*manifest.Object{object})
	}
	return verb{follow: follow, flags: writeFlags + "validate save-config " + flags}
}

func (c *call) constant(text string) *manifest.Node { return c.node(Word{Text: text}) }

// mapOf returns a map of texts, which are keys and values in turn.
func (c *call) mapOf(pairs ...string) *manifest.Node {
	node := manifest.NewMap().At(c.Step.At)
	for i := 0; i < len(pairs); i += 2 {
		node.Set(pairs[i], c.constant(pairs[i+1]))
	}
	return node
}

func namespace(c *call, root *manifest.Node) { root.Set("kind", c.constant("Namespace")) }

func serviceAccount(c *call, root *manifest.Node) { root.Set("kind", c.constant("ServiceAccount")) }

func roleBinding(c *call, root *manifest.Node) { c.bind(root, "RoleBinding") }

func clusterRoleBinding(c *call, root *manifest.Node) { c.bind(root, "ClusterRoleBinding") }

func (c *call) bind(root *manifest.Node, kind string) {
	if c.has("role") == c.has("clusterrole") {
		giveUp("it uses %s in a way that kubectl refuses", c.name())
	}
	named := func(kind string, name Word) *manifest.Node {
		reference := c.mapOf("apiGroup", rbacGroup, "kind", kind)
		reference.Set("name", c.node(name))
		return reference
	}
	root.Set("apiVersion", c.constant(rbacGroup+"/v1"))
	root.Set("kind", c.constant(kind))
	root.Set("roleRef", named("ClusterRole", c.value("clusterrole")))
	if c.has("role") {
		root.Set("roleRef", named("Role", c.value("role")))
	}
	subjects := manifest.NewList().At(c.Step.At)
	for _, user := range c.flags["user"] {
		subjects.Items = append(subjects.Items, named("User", user))
	}
	for _, group := range c.flags["group"] {
		subjects.Items = append(subjects.Items, named("Group", group))
	}
	for _, account := range c.flags["serviceaccount"] {
		parts := split(account, ":")
		if len(parts) != 2 || parts[0].Text == "" || parts[1].Text == "" {
			giveUp("its --serviceaccount is not NAMESPACE:NAME")
		}
		subject := named("ServiceAccount", parts[1])
		subject.Delete("apiGroup")
		subject.Set("namespace", c.node(parts[0]))
		subjects.Items = append(subjects.Items, subject)
	}
	if subjects.Items != nil {
		root.Set("subjects", subjects)
	}
}

func tlsSecret(c *call, root *manifest.Node) {
	entry := func(key, flag string) dataEntry {
		name := c.value(flag)
		return dataEntry{key: Word{Text: key}, value: c.readFile(name).knownText(), from: []Word{name}}
	}
	c.fillSecret(root, Word{Text: "kubernetes.io/tls"}, []dataEntry{entry("tls.crt", "cert"), entry("tls.key", "key")})
}

func registrySecret(c *call, root *manifest.Node) {
	type login struct {
		Username string `json:"username,omitempty"`
		Password string `json:"password,omitempty"`
		Email    string `json:"email,omitempty"`
		Auth     string `json:"auth"`
	}
	entry := login{
		Username: c.value("docker-username").Text,
		Password: c.value("docker-password").Text,
		Email:    c.value("docker-email").Text,
	}
	entry.Auth = base64.StdEncoding.EncodeToString([]byte(entry.Username + ":" + entry.Password))
	server := cmp.Or(c.value("docker-server").Text, "https://index.docker.io/v1/")
	config, err := json.Marshal(map[string]map[string]login{"auths": {server: entry}})
	if err != nil || entry.Username == "" || entry.Password == "" {
		giveUp("it uses %s in a way that kubectl refuses", c.name())
	}
	value := Word{Text: string(config)}
	var words []Word
	for flag := range strings.FieldsSeq(registryFlags) {
		word := c.value(flag)
		words = append(words, word)
		if word.Marks() != 0 {
			value.Spans = append(value.Spans, rendered.Span{End: len(config), Marks: word.Marks()})
		}
	}
	data := []dataEntry{{key: Word{Text: ".dockerconfigjson"}, value: value, from: words}}
	c.fillSecret(root, Word{Text: "kubernetes.io/dockerconfigjson"}, data)
}
