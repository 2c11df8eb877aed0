package kubectl

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

const (
	// quietPrograms succeed, print nothing and change no content.
	quietPrograms = "true : sleep mkdir chmod"
	// readingPrograms change nothing. What they print, and their status, only a real run knows.
	readingPrograms = "grep egrep wc head tail cut tr jq base64 test [ ls date"
)

func texts(words []Word) []string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = word.Text
	}
	return plain
}

// IsProgram reports whether a word names kubectl or oc, in any folder.
func IsProgram(word string) bool {
	return wordlist.Has("kubectl oc microk8s.kubectl", path.Base(word))
}

// command follows a command that may be one of the shell's own.
func (s *shell) command(words []Word, streams streams) Status {
	if len(words) == 0 {
		return Success
	}
	arguments := texts(words[1:])
	switch words[0].Text {
	case "set":
		s.set(arguments)
	case "cd":
		if len(arguments) != 1 || strings.HasPrefix(arguments[0], "-") {
			giveUp("it changes to a folder that is not known")
		}
		s.takeEffect()
		s.folder = s.resolve(arguments[0])
	case "exit":
		return s.exit(arguments)
	default:
		return s.program(words, streams)
	}
	return Success
}

func (s *shell) set(arguments []string) {
	s.takeEffect()
	for i := 0; i < len(arguments); i++ {
		letters := strings.TrimLeft(arguments[i], "+-")
		isOn := strings.HasPrefix(arguments[i], "-")
		if len(arguments[i]) != len(letters)+1 || strings.Trim(letters, "euxvo") != "" {
			giveUp("it sets an option of the shell that is not followed")
		}
		name := ""
		if strings.Contains(letters, "o") && i+1 < len(arguments) {
			i++
			name = arguments[i]
		}
		if strings.Contains(letters, "e") || name == "errexit" {
			s.exitsOnError = isOn
		}
		if name == "pipefail" {
			s.pipefail = isOn
		} else if name != "" && !wordlist.Has("errexit nounset xtrace verbose", name) {
			giveUp("it sets an option of the shell that is not followed")
		}
	}
}

func (s *shell) exit(arguments []string) Status {
	s.takeEffect()
	s.hasExited = true
	if len(arguments) == 0 {
		return s.last
	}
	status, err := strconv.ParseUint(arguments[0], 10, 8)
	if err != nil {
		giveUp("it exits with a status that is not known")
	}
	return Status(status)
}

func (s *shell) program(words []Word, streams streams) Status {
	s.Budget.Enter()
	defer s.Budget.Leave()
	if len(words) == 0 {
		giveUp("it has a wrapper without a command")
	}
	name := path.Base(words[0].Text)
	arguments := words[1:]
	switch {
	case IsProgram(name):
		return s.kubectl(name, arguments, streams)
	case wordlist.Has("k3s k0s microk8s minikube", name) && len(arguments) > 0 && arguments[0].Text == "kubectl":
		if len(arguments) > 1 && arguments[1].Text == "--" {
			arguments = arguments[1:]
		}
		return s.kubectl("kubectl", arguments[1:], streams)
	case wordlist.Has("sudo env timeout", name):
		return s.wrapped(name, arguments, streams)
	case wordlist.Has("sh bash", name) && len(arguments) == 2 && arguments[0].Text == "-c":
		return s.child(name).script(arguments[1], streams)
	case name == "kustomize" && len(arguments) > 0 && arguments[0].Text == "build":
		streams.out.add(s.kustomize(arguments[1:]))
	case name == "cat":
		s.cat(arguments, streams)
	case name == "echo":
		streams.out.add(s.echo(arguments))
	case name == "printf":
		streams.out.add(printf(arguments))
	case name == "rm":
		s.hasRemoved = true
	case name == "false":
		return Failure
	case wordlist.Has(readingPrograms, name):
		streams.in.isUnknown = true
		streams.out.isUnknown = true
		return StatusUnknown
	case wordlist.Has(quietPrograms, name):
	case strings.Contains(strings.ToLower(s.Text.Text), "secret"): // the word may be a piece of an unquoted value
		giveUp("it runs a program that is not followed")
	default:
		giveUp("it runs %s, which is not followed", path.Base(shown(words[0])))
	}
	return Success
}

// child returns a shell that another starts as a program.
func (s *shell) child(name string) *shell {
	child := &shell{
		run:            s.run,
		folder:         s.folder,
		variables:      map[string]variable{},
		isBash:         name == "bash",
		isUnsure:       s.isUnsure,
		hasAlternative: s.hasAlternative,
	}
	for key, found := range s.variables {
		if found.isExported {
			child.variables[key] = found
		}
	}
	return child
}

// wrapped follows the command behind sudo, env or timeout.
func (s *shell) wrapped(wrapper string, words []Word, streams streams) Status {
	inner := s.subshell()
	if wrapper == "timeout" && len(words) > 0 && !strings.HasPrefix(words[0].Text, "-") {
		return inner.program(words[1:], streams)
	}
	if wrapper == "sudo" && !slices.Contains(texts(words), "-E") {
		clear(inner.variables)
	}
	for ; len(words) > 0; words = words[1:] {
		name, value, isAssignment := cut(words[0], "=")
		switch {
		case wrapper == "sudo" && wordlist.Has("-E -H -n", words[0].Text):
		case wrapper == "sudo" && words[0].Text == "-u" && len(words) > 1:
			words = words[1:]
		case strings.HasPrefix(name.Text, "-"):
			giveUp("it gives %s an option that is not followed", wrapper)
		case isAssignment:
			inner.assign(name.Text, value, true)
		default:
			return inner.program(words, streams)
		}
	}
	return inner.program(nil, streams)
}

func (s *shell) cat(names []Word, streams streams) {
	if len(names) == 0 {
		streams.out.add(streams.in.take())
	}
	for _, name := range names {
		content := streams.in
		if name.Text != "-" {
			content = s.readFile(name)
		}
		if content.isUnknown {
			giveUp("it uses a file or an output whose content is not known")
		}
		s.Budget.Reserve(len(content.text.Text))
		streams.out.add(content.take())
	}
}

func (s *shell) echo(words []Word) *stream {
	end := "\n"
	if len(words) > 0 && words[0].Text == "-n" {
		end = ""
		words = words[1:]
	}
	var line rendered.Builder
	for i, word := range words {
		if i > 0 {
			line.AddText(" ")
		}
		line.AddAll(word)
	}
	line.AddText(end)
	text := line.Document()
	// The echo of dash takes backslashes as escapes, and that of bash does so under -e.
	hasOption := len(words) > 0 && strings.HasPrefix(words[0].Text, "-") && !strings.HasPrefix(words[0].Text, "--")
	return &stream{text: text, isUnknown: hasOption || !s.isBash && strings.Contains(text.Text, `\`)}
}

// printf knows the formats that pass one text on.
func printf(words []Word) *stream {
	switch {
	case len(words) != 2:
	case words[0].Text == "%s":
		return &stream{text: words[1]}
	case words[0].Text == `%s\n`:
		return &stream{text: words[1], parts: []Word{{Text: "\n"}}}
	}
	return &stream{isUnknown: true}
}
