package clustertool

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

// throughLastVariable matches a path up to the end of its last folder that only a shell could name.
var throughLastVariable = lazy.Regexp(`^.*(\$\w+|\$\{.*\}|\$\(.*\))/`)

// Paths returns each word that may name a file which the command reads, also after = or @. Of one such as $DIR/app.yaml
// it also returns the end.
func (c Command) Paths() []string {
	paths := slices.Clone(c.Inputs)
	for _, word := range slices.Concat(c.Words, c.Values) {
		word = word[strings.LastIndexAny(word, "=@")+1:]
		items := strings.Split(word, ",")
		if strings.Contains(word, "$") {
			items = append(items, throughLastVariable().ReplaceAllString(word, ""))
		}
		for _, item := range slices.Compact(items) {
			if item != "" && item[0] != '-' && !strings.ContainsAny(item, "\n{") {
				paths = append(paths, item)
			}
		}
	}
	return paths
}

// folderReaders take their settings, and through those any other file, from the working folder.
const folderReaders = "make helmfile skaffold terraform tofu terragrunt pulumi tilt werf devspace rke k0sctl kluctl " +
	"kpt tk ko operator-sdk"

// ReadsWorkingFolder reports whether a script changes a cluster by files that it does not name, in the folder in which
// it starts.
func ReadsWorkingFolder(script []Command) bool {
	namesFolder := func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return wordlist.Has("-C --directory -chdir --cwd --working-dir --dir", flag)
	}
	for _, command := range script {
		if wordlist.Has("cd pushd", command.Program()) {
			return false
		}
		program, _, _ := strings.Cut(command.Writes(), " ")
		if wordlist.Has(folderReaders, program) && !slices.ContainsFunc(command.Words, namesFolder) {
			return true
		}
	}
	return false
}
