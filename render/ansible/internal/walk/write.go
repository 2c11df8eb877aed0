package walk

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// destination returns the absolute path of a file on a host, as far as it can be told.
func (r *run) destination(dest string) string { return r.join(r.files.Dir(), dest) }

// bindDestination binds the arguments of template or copy and returns dest, in which anything may be unknown.
func (r *run) bindDestination() string {
	r.bind("")
	dest := r.spell(r.WithPlaceholders(r.argument("dest")))
	if r.harmless = !isYAML(dest) && !strings.HasSuffix(dest, "__"); dest == "" {
		py.Fail("%s needs the option dest", r.action)
	}
	return dest
}

func isYAML(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".j2"))
	return extension == ".yml" || extension == ".yaml"
}

// into returns the path that a file gets at dest, which may be a folder.
func (r *run) into(dest, name string) string {
	if strings.HasSuffix(dest, "/") || r.isDir(r.destination(dest)) {
		return filepath.Join(dest, name)
	}
	return dest
}

func (r *run) template() {
	dest := r.bindDestination()
	name := r.text("src")
	document, missing := r.render(name, r.argument)
	r.write(r.into(dest, filepath.Base(name)), document, missing, func() bool {
		source, _ := r.ReadData(r.find("templates", name))
		return mayBeManifest(source, isYAML(dest) || isYAML(name))
	})
}

// render renders a template with the delimiters that the options choose. The marker is not one of a failure.
func (r *run) render(name string, option func(names ...string) py.Value) (rendered.Document, *py.Marker) {
	file := templar.File{Path: r.find("templates", name), Name: name, Settings: templar.DefaultSettings(), Bare: r.action == "k8s"}
	s := &file.Settings
	for i, setting := range []*string{&s.VariableStart, &s.VariableEnd, &s.BlockStart, &s.BlockEnd, &s.CommentStart, &s.CommentEnd} {
		key := [...]string{"variable_start", "variable_end", "block_start", "block_end", "comment_start", "comment_end"}[i] + "_string"
		*setting = cmp.Or(r.spell(py.Known(option(key))), *setting)
	}
	s.Newline = cmp.Or(strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(r.spell(py.Known(option("newline_sequence")))), s.Newline)
	s.TrimBlocks, s.LstripBlocks = r.flag(option("trim_blocks"), true), r.flag(option("lstrip_blocks"), false)
	py.Check(templar.CheckSettings(*s))
	document, missing := r.t.Document(file)
	r.required(missing)
	return document, missing
}

func (r *run) copy() {
	dest := r.bindDestination()
	if content := r.argument("content"); content != nil {
		missing, document := r.Markers(content), rendered.Document{}
		if content = r.WithPlaceholders(content); py.Is[*py.Dict](content) || py.Is[*py.List](content) {
			content = r.JSON(content, py.JSONOptions{})
		}
		document.Text = r.Str(content)
		r.placeContent(&document)
		r.write(dest, document, missing, func() bool { return isYAML(dest) })
		return
	}
	name := r.text("src")
	if r.flag(r.argument("remote_src"), false) && r.Written[r.destination(name)] == nil {
		r.writeUnknown(dest, name, "it lies on the host")
		return
	}
	path, err := r.t.Find("files", name)
	switch {
	case r.Written[r.destination(name)] != nil:
		r.copyFile(r.into(dest, filepath.Base(name)), r.destination(name))
	case err != nil && r.guessed == nil && (!errors.Is(err, fs.ErrNotExist) || r.ranModules && !isYAML(name)):
		r.writeUnknown(dest, name, "it lies outside the root, or a task that is not run makes it")
	case err == nil && r.isDir(path):
		if !strings.HasSuffix(name, "/") {
			dest = filepath.Join(dest, filepath.Base(name))
		}
		changed := r.flag(r.argument("force"), true)
		for _, inner := range r.filesUnder(path, 0) {
			r.copyFile(filepath.Join(dest, inner[len(filepath.Clean(path)):]), inner)
			changed = changed || r.result.changed == true
		}
		r.result.value, r.result.changed = py.DictOf("dest", dest), changed
	default:
		r.copyFile(r.into(dest, filepath.Base(name)), r.find("files", name))
	}
}

// placeContent leads the lines of the option content to the task.
func (r *run) placeContent(document *rendered.Document) {
	if node := r.argumentNode("content"); node.Block {
		document.Lines.Copy(1, r.task.At.File, node.Line+1)
	} else {
		document.Lines.Point(1, r.task.At.File, node.Line)
	}
}

// argumentNode returns an option as it is written in the task, or else a node at the task.
func (r *run) argumentNode(names ...string) *pyyaml.Node {
	for _, name := range names {
		if r.task.ArgsNode != nil && r.task.ArgsNode.Get(name) != nil {
			return r.task.ArgsNode.Get(name)
		}
	}
	return &pyyaml.Node{Line: r.task.At.Line}
}

func (r *run) copyFile(dest, path string) {
	switch file := r.Written[path]; {
	case file != nil && file.Missing != nil:
		r.write(dest, rendered.Document{}, file.Missing, func() bool { return false })
	case !r.flag(r.argument("decrypt"), true) && vault.IsEncrypted(r.bytesOf(path)):
		r.write(dest, rendered.Document{Text: r.bytesOf(path)}, nil, nil)
	default:
		r.write(dest, r.ReadDocument(path), nil, nil)
	}
}

func (r *run) bytesOf(path string) string {
	data, err := r.ReadBytes(path)
	py.Check(err)
	return data
}

// writeUnknown writes a copy of a file that is not here.
func (r *run) writeUnknown(dest, name, reason string) {
	use := render.Unknown{Name: "the file " + name, Reason: reason, Range: r.task.At, Hint: "put the file beside the playbook, under the root"}
	r.write(r.into(dest, filepath.Base(name)), rendered.Document{}, &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}, Derived: true}, func() bool { return false })
	if isYAML(name) && r.isNews(render.CodeNotRendered, r.task.At) {
		r.notRendered(r.task.Title() + " copies " + name + ", which cannot be read: " + reason)
	}
}

// write notes a file that the task would write, and yields it if it is a manifest. If values are missing in it,
// suspect says whether it would be one.
func (r *run) write(dest string, document rendered.Document, missing *py.Marker, suspect func() bool) {
	r.result.value, r.result.changed = py.DictOf("dest", dest), true
	if r.flag(r.frame.CheckMode, false) {
		return
	}
	path, manifest := r.destination(dest), r.isManifest(document, missing == nil)
	if r.keeps(path, manifest) {
		if r.result.changed = false; r.Written[path] != nil || !isYAML(path) && !manifest {
			return
		}
		document, missing = r.ReadDocument(path), nil
		manifest = r.isManifest(document, true)
	}
	document.Origin = r.task.At
	if r.task.Register != "" && r.result.changed == true {
		r.result.value = r.fileResult(dest, document.Text, missing)
	}
	content := &templar.WrittenFile{Document: document}
	if !r.Placeholders && missing.Join(r.doubt) != nil || missing != nil && !manifest {
		content.Missing = derived(missing.Join(r.doubt))
	}
	r.Write(path, content, r.doubt)
	if missing != nil && (manifest || suspect()) {
		r.harmless, r.guessed = false, r.guessed.Join(&py.Marker{Kind: py.Unknown, Uses: missing.Advised(), Derived: true})
		if !manifest {
			r.guessed.Trip()
		}
	}
	if manifest {
		r.yield(document, path)
	}
}

// fileResult returns what template and copy register for a file that they write.
func (r *run) fileResult(dest, text string, missing *py.Marker) *py.Dict {
	r.Step(stepCost + len(text)/4)
	checksum, md5sum := sha1.Sum([]byte(text)), md5.Sum([]byte(text))
	value := py.DictOf("dest", dest, "state", "file", "checksum", hex.EncodeToString(checksum[:]), "md5sum", hex.EncodeToString(md5sum[:]), "size", len(text))
	unknown := []string{"src", "mode", "owner", "group", "uid", "gid", "diff"}
	ofText := []string{"checksum", "md5sum", "size"}
	if encoding := strings.ToLower(r.spell(r.WithPlaceholders(r.argument("output_encoding")))); missing != nil {
		for _, key := range ofText {
			value.Set(key, derived(missing))
		}
	} else if encoding != "" && encoding != "utf-8" && encoding != "utf8" {
		unknown = append(unknown, ofText...)
	}
	for _, key := range unknown {
		use := render.Unknown{Name: r.task.Register, Key: r.task.Register, Path: []string{key}, Reason: "the file is not really written"}
		r.AllocItems(16)
		value.Set(key, &py.Marker{Kind: py.Unknown, Uses: []render.Unknown{use}})
	}
	return value
}

type placedFile struct{ machine, path string }

// keeps reports whether force: false leaves the file at a path as it is. Under the root all hosts share one disk.
func (r *run) keeps(path string, manifest bool) bool {
	file := placedFile{r.host.Name, path}
	if delegate, ok := r.t.Value(r.frame.DelegateTo).(string); ok {
		file.machine = delegate
	}
	placed := r.onMachines[file]
	if r.onMachines[file] = true; r.flag(r.argument("force"), true) {
		return false
	}
	if _, err := r.Engine.Mode(path); !placed && py.Is[*render.Diagnostic](err) {
		if manifest {
			r.warn(r.frame, r.task.At, codePassedOver, r.task.Title()+" keeps "+path+" if it exists, and it is taken not to: it lies outside the root", "")
		}
		return false
	}
	_, err := r.Probe(path)
	return err == nil
}
