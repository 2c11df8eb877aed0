package modules

import (
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyregex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja/syntax"
)

func assemble(run *task.Run, world *World) error {
	run.Bind("src dest delimiter remote_src regexp ignore_hidden decrypt" + attributeOptions)
	disk := world.Disk.seenBy(run)
	folder := run.Text("src")
	dest := disk.path(run.Text("dest"))
	if !run.Flag(run.Argument("remote_src"), true) {
		folder = run.Templar.MustFind("files", folder, "")
		disk.machine = localhost
	}
	names, isKnown := disk.List(folder)
	delimiter := wordOption(run, world, "delimiter")
	unescaped, isValid := syntax.Unescape(delimiter.Text)
	if !isKnown || !isValid || !disk.isOwn(disk.path(folder)) || dest == "" || run.Doubt != nil {
		return errNotFollowed
	}
	isChosen := searchFor(run, pyregex.Pattern{Text: run.Text("regexp")})
	ignoresHidden := run.Flag(run.Argument("ignore_hidden"), false)
	var paths []string
	var parts []rendered.Document
	for _, name := range names {
		path := filepath.Join(disk.path(folder), name)
		if !isChosen(name) || ignoresHidden && strings.HasPrefix(name, ".") || disk.presence(path) == isFolder {
			continue
		}
		fragment, isKnown := disk.ownFile(path)
		if !isKnown || vault.IsEncrypted(fragment.Text) {
			return errNotFollowed
		}
		if len(parts) > 0 {
			parts[len(parts)-1] = ended(parts[len(parts)-1])
		}
		if len(parts) > 0 && unescaped != "" {
			parts = append(parts, ended(computed(run, unescaped, delimiter, rendered.Document{})))
		}
		paths = append(paths, path)
		parts = append(parts, fragment)
	}
	inCheckMode := run.InCheckMode()
	if run.Guessed != nil || inCheckMode {
		return errNotFollowed
	}
	whole := content{document: joined(parts...)}
	for _, path := range paths {
		disk.use(path)
	}
	write(run, world, dest, whole)
	if len(world.Steps.written[dest]) > 0 {
		for _, path := range paths {
			world.Steps.replaced(path)
		}
	}
	return nil
}
