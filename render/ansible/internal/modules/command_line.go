package modules

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kubectl"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const (
	inlineOptions  = "chdir creates removes executable warn stdin stdin_add_newline strip_empty_ends"
	commandOptions = inlineOptions + " cmd argv expand_argument_vars " + playbook.FreeForm
)

var (
	// inlineOption finds an option that Ansible takes out of a free-form command line.
	inlineOption = regexp.MustCompile(`(?:^|\s)(` + strings.ReplaceAll(inlineOptions, " ", "|") + `)=(\S*)`)
	// environmentName finds what the command module may replace. It leaves what is not set, such as $patch.
	environmentName = regexp.MustCompile(`\$\{?[A-Z_]`)
	// continuedInHereDocument finds a line that Ansible joins to the next, though a shell would not.
	continuedInHereDocument = regexp.MustCompile(`(?s)<<-?\s*['"\\].* \\\n`)
)

// commandScript returns the script of a command or shell task.
func commandScript(run *task.Run, world *World) (kubectl.Script, error) {
	run.Bind(commandOptions)
	script := newScript(run, world)
	line := wordOption(run, world, playbook.FreeForm, "cmd")
	options := map[string]string{}
	for _, name := range []string{"chdir", "creates", "removes", "executable"} {
		options[name] = run.Text(name)
	}
	if run.RawArgument(playbook.FreeForm) != nil {
		var isPlain bool
		line, isPlain = cutInlineOptions(line, options)
		if !isPlain || continuedInHereDocument.MatchString(line.Text) {
			return script, errors.New("its free-form line may be rewritten by Ansible; give it as the option cmd")
		}
	}
	script.Folder = options["chdir"]
	script.Bash = path.Base(options["executable"]) == "bash"
	script.Stdin = wordOption(run, world, "stdin")
	if script.Stdin.Text != "" && run.Flag(run.Argument("stdin_add_newline"), true) {
		script.Stdin.Text += "\n"
	}
	disk := world.Disk.seenBy(run)
	created := disk.presence(disk.path(disk.Join(script.Folder, options["creates"])))
	switch {
	case options["removes"] != "" || options["creates"] != "" && created >= isFile:
		return script, errors.New("a file on the host decides whether it runs")
	case run.Action == "command":
		return script, setWords(run, &script, line)
	case options["executable"] != "" && !wordlist.Has("sh bash dash", path.Base(options["executable"])):
		return script, errors.New("its shell is not followed")
	}
	script.Text = line
	return script, nil
}

// wordOption returns an option as text, with placeholders, marks, and the lines of the task or of a file that it reads.
func wordOption(run *task.Run, world *World, names ...string) kubectl.Word {
	read := optionWithLines(run, world, names...)
	v := run.Printed(read.value, render.ShapeText)
	if v == nil {
		return kubectl.Word{}
	}
	node := run.ArgumentNode(names...)
	if names[0] == playbook.FreeForm && run.Task.FreeFormNode != nil {
		node = run.Task.FreeFormNode
	}
	return tracedOption(run, textDefinition(run, run.Templar.MarkedText(v), node, read), names...)
}

// cutInlineOptions moves options such as chdir=/tmp out of a line. It reports false if quotes make that uncertain.
func cutInlineOptions(line kubectl.Word, options map[string]string) (kubectl.Word, bool) {
	matches := inlineOption.FindAllStringSubmatchIndex(line.Text, -1)
	if matches == nil {
		return line, true
	}
	indexed := rendered.Index(line)
	var rest rendered.Builder
	start := 0
	for _, at := range matches {
		name := line.Text[at[2]:at[3]]
		value := line.Text[at[4]:at[5]]
		before := line.Text[start:at[0]]
		isQuoted := strings.Count(before, `"`)%2+strings.Count(before, "'")%2 > 0 || strings.ContainsAny(value, `"'\`)
		if isQuoted || strings.HasPrefix(name, "stdin") || strings.Contains(before, "<<") {
			return line, false
		}
		options[name] = value
		rest.Add(indexed, start, at[0])
		start = at[1]
	}
	rest.Add(indexed, start, len(line.Text))
	return rest.Document(), true
}

// setWords gives a script the words of the command module, which no shell reads.
func setWords(run *task.Run, script *kubectl.Script, line kubectl.Word) error {
	if run.RawArgument(playbook.FreeForm) != nil {
		// Ansible drops a backslash at the end of a line. The length stays, for the marks.
		line.Text = strings.ReplaceAll(line.Text, " \\\n", "  \n")
	}
	words, isValid := kubectl.SplitWords(line)
	node := run.ArgumentNode("argv")
	for i, item := range task.Listed(run.Printed(run.MarkedArgument("argv"), render.ShapeList)) {
		word := documentOf(run.Templar.MarkedText(item), run.Task.At.File, itemNode(node, i))
		words = append(words, tracedItem(run, word, "argv", i))
	}
	if !isValid || len(words) == 0 {
		return errors.New("its command has a quote that is never closed, or is empty")
	}
	for _, word := range words {
		if environmentName.MatchString(word.Text) && run.Flag(run.Argument("expand_argument_vars"), true) {
			return errors.New("it names an environment variable that only a real run knows")
		}
	}
	script.Words = words
	return nil
}

// environmentOf returns what is known of the keyword environment.
func environmentOf(run *task.Run) map[string]kubectl.Word {
	t := run.Templar
	environment := map[string]kubectl.Word{}
	for _, raw := range run.Context.Keywords.Environment {
		variables, ok := t.MarkedValue(raw).(*py.Dict)
		if !ok {
			continue
		}
		for key, v := range variables.All() {
			delete(environment, t.Str(key))
			if t.Markers(v) == nil {
				value := documentOf(t.MarkedText(v), run.Task.At.File, run.ArgumentNode())
				environment[t.Str(key)] = tracedEntry(run, value, raw, t.Str(key))
			}
		}
	}
	if _, isKnown := environment["KUBECONFIG"]; !isKnown {
		if raw := environmentVariable(run, []string{"KUBECONFIG"}); raw != nil {
			environment["KUBECONFIG"] = kubectl.Word{Text: describe.Cluster(t, nil, raw, nil)}
		}
	}
	return environment
}

// withUnknowns returns a result in which the keys of a list of words are unknown. Path leads to it in what the task
// registers.
func withUnknowns(run *task.Run, keys string, path ...string) *py.Dict {
	value := &py.Dict{}
	unknown := task.Unknown(resultUse(run))
	for _, key := range path {
		unknown = unknown.Below(key)
	}
	for key := range strings.FieldsSeq(keys) {
		value.Set(key, unknown.Below(key))
	}
	return value
}
