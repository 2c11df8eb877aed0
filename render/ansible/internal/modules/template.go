package modules

import (
	"cmp"
	"strings"

	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

func template(run *task.Run, world *World) {
	dest := bindDestination(run)
	name := run.Text("src")
	c := renderTemplate(run, world, name, run.Argument)
	if c.missing != nil {
		source, _ := world.session.ReadData(world.Disk.find(run, "templates", name)) // it has just been read
		c.mayBeManifest = looksLikeManifest(source, isYAML(dest) || isYAML(name))
	}
	write(run, world, world.Disk.into(dest, name), c)
}

// renderTemplate renders a file with the delimiters that the options choose.
func renderTemplate(run *task.Run, world *World, name string, option func(names ...string) py.Value) content {
	file := templar.File{
		Path:     world.Disk.find(run, "templates", name),
		Name:     name,
		Settings: templar.DefaultSettings(),
		Bare:     run.Action == "k8s",
	}
	settings := &file.Settings
	override := func(setting *string, key string) { *setting = cmp.Or(run.Spell(py.Known(option(key))), *setting) }
	override(&settings.VariableStart, "variable_start_string")
	override(&settings.VariableEnd, "variable_end_string")
	override(&settings.BlockStart, "block_start_string")
	override(&settings.BlockEnd, "block_end_string")
	if run.Action != "k8s" { // its option template passes over these
		override(&settings.CommentStart, "comment_start_string")
		override(&settings.CommentEnd, "comment_end_string")
	}
	override(&settings.Newline, "newline_sequence")
	settings.Newline = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(settings.Newline)
	settings.TrimBlocks = run.Flag(option("trim_blocks"), true)
	settings.LstripBlocks = run.Flag(option("lstrip_blocks"), false)
	py.Check(templar.CheckSettings(*settings))
	document, missing := run.Templar.Document(file)
	run.Require(missing)
	return content{document: document, missing: missing}
}
