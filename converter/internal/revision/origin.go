package revision

import (
	"context"
	"net/url"
	"strings"
)

// Origin returns the URL of a work tree's remote, without credentials, and the branch that is its default. Either is
// empty if git does not know it.
func Origin(ctx context.Context, workTree string) (repoURL, branch string) {
	c := &Checkout{workTree: workTree}
	ask := func(args ...string) string {
		answer, _ := c.git(ctx, nil, args...)
		return strings.TrimSpace(answer)
	}
	remote := "origin"
	if remotes := strings.Fields(ask("remote")); len(remotes) == 1 {
		remote = remotes[0]
	}
	branch = strings.TrimPrefix(ask("symbolic-ref", "--short", "refs/remotes/"+remote+"/HEAD"), remote+"/")
	if branch == "" {
		branch = ask("symbolic-ref", "--short", "HEAD")
	}
	return WithoutCredentials(ask("config", "--get", "remote."+remote+".url")), branch
}

// WithoutCredentials drops the token or password from a repository's URL. The user of an SSH address stays.
func WithoutCredentials(repoURL string) string {
	scheme, rest, found := strings.Cut(repoURL, "://")
	if !found {
		return repoURL
	}
	rest, _, _ = strings.Cut(rest, "?")
	if parsed, err := url.Parse(repoURL); err == nil && scheme == "ssh" && parsed.User != nil {
		return "ssh://" + parsed.User.Username() + "@" + parsed.Host + parsed.EscapedPath()
	}
	return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
}
