package modules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render/ansible/internal/describe"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
)

// This file ties a task that reads a file of which nothing is known to the earlier ones that may have made it. Where a
// program puts its files cannot be told, so it goes by the names that both use.

// producer is a task that is not run, and may make files.
type producer struct {
	host  string
	stems []string
	// fetches says that it takes something from the network.
	fetches bool
	origin  *describe.Origin
}

const (
	// commonStems are in the paths of unrelated files.
	commonStems = "bin com config dev etc github home http https io kube kubernetes lib local null opt org raw root " +
		"run sbin share srv ssl tmp usr var www"
	// outputOptions are those by which modules name what they make.
	outputOptions = "dest destination output output_dir output_path"
)

// stemsOf returns the parts of some paths and addresses, each without its version and extension.
func stemsOf(names []string) (stems []string) {
	isSeparator := func(char rune) bool { return strings.ContainsRune("/=:", char) }
	for _, name := range names {
		for part := range strings.FieldsFuncSeq(name, isSeparator) {
			stem, _, _ := strings.Cut(strings.ToLower(part), ".")
			stem, _, _ = strings.Cut(stem, "-")
			if stem != "" && stem[0] != '$' && stem != "~" && !wordlist.Has(commonStems, stem) {
				stems = append(stems, stem)
			}
		}
	}
	return lists.Distinct(stems)
}

func (w *World) noteProducer(run *task.Run) {
	if !w.Describes() {
		return
	}
	var names []string
	fetches := false
	if output := sketch(run, strings.Fields(outputOptions)...); output != "" && run.Action != "file" {
		names = []string{output, sketch(run, "url", "repo", "src", "chart_ref")}
		fetches = strings.Contains(names[1], "://") || run.RawArgument("repo", "chart_ref") != nil
	}
	for _, command := range w.allCommandsOf(run) {
		if made, isFetch := command.Products(); made != nil {
			names = slices.Concat(names, made, []string{sketch(run, "chdir")})
			fetches = fetches || isFetch
		}
	}
	portable := describe.Portable(run.Templar, run.Context)
	if stems := stemsOf(lists.Map(names, withoutCheckout(portable))); stems != nil || fetches {
		origin := w.originOf(run)
		w.producers = append(w.producers, producer{host: run.Host, stems: stems, fetches: fetches, origin: origin})
	}
}

// withoutCheckout takes off a path the place of the checkout, whose names would tie unrelated tasks.
func withoutCheckout(portable *strings.Replacer) func(string) string {
	return func(name string) string {
		name = portable.Replace(name)
		return name[strings.LastIndexByte(name, '>')+1:]
	}
}

// likelyProducers returns those that share a name with an unknown file that a run reads. If none does, and the run
// surely reads such a file, it returns all that fetch something.
func (w *World) likelyProducers(run *task.Run) (origins []*describe.Origin) {
	if len(w.producers) == 0 {
		return nil
	}
	sure := strings.Fields(sketch(run, "src", "filename"))
	maybe := []string{sketch(run, "chart_ref")}
	for _, command := range w.allCommandsOf(run) {
		sure = append(sure, command.InputFiles()...)
		maybe = append(maybe, command.PathsAfterCd()...)
	}
	isNoUnknownFile := func(name string) bool { return strings.Contains(name, "://") || w.isKnownFile(run, name) }
	sure = slices.DeleteFunc(sure, isNoUnknownFile)
	maybe = slices.DeleteFunc(maybe, func(name string) bool {
		return !strings.ContainsAny(name, "./") || isNoUnknownFile(name)
	})
	names := slices.Concat(sure, maybe)
	if len(names) == 0 {
		return nil
	}
	names = append(names, sketch(run, "chdir"))
	stems := stemsOf(lists.Map(names, withoutCheckout(describe.Portable(run.Templar, run.Context))))
	var fetchers []*describe.Origin
	for _, earlier := range w.producers {
		w.session.Budget().Step()
		if slices.ContainsFunc(earlier.stems, func(stem string) bool { return slices.Contains(stems, stem) }) {
			origins = append(origins, earlier.origin)
		} else if earlier.fetches && earlier.host == run.Host {
			fetchers = append(fetchers, earlier.origin)
		}
	}
	if origins == nil && len(sure) > 0 && classify(run, w).kind != "" {
		return fetchers
	}
	return origins
}

// isKnownFile reports whether a name is that of a written file, or of one that every checkout has.
func (w *World) isKnownFile(run *task.Run, name string) bool {
	if isPattern(filepath.Base(name)) {
		name = filepath.Dir(name)
	}
	return slices.ContainsFunc(w.Disk.locate(run, name), func(path string) bool {
		if w.Disk.writtenAt[path] > 0 && !holdsPlaybook(run, path) {
			return true
		}
		_, err := w.session.Engine.Mode(path)
		isReachable := filepath.IsAbs(name) || !runsCommands(run) || machineOf(run) == localhost
		return err == nil && isReachable && !w.isIgnored(run, path)
	})
}
