package convert

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/converter/internal/tree"
	"github.com/kubeplain/kubeplain/internal/cluster"
)

// departures finds out why a step of the index no longer yields its objects. A removed block says so only while it
// exists, and terraform state rm or the deletion of a playbook leave no word at all. So other signs count too.
type departures struct {
	scan *scan.Scan
	// environments are the target's, with this one. A step is handed over in all of them or in none.
	environments []environment

	// The rest is filled in on first use. The sets of steps have a source's name and an address without indexes.
	declared   map[[2]string]bool
	handedOver map[[2]string]bool
	destroyed  map[string][]string
	// deleted has the sources that no longer exist.
	deleted map[string]bool
	// blocksTaken has the modules whose removed.tf.txt a person has moved away.
	blocksTaken map[string]bool
	histories   map[string]history
}

func (d *departures) fate(source, step string) tree.StepFate {
	d.look()
	job := d.scan.Job
	block := cluster.WithoutIndexes(step)
	key := [2]string{source, block}
	switch {
	case !job.Takes(source):
		return tree.Dropped
	case d.deleted[source]:
		return tree.SourceDeleted
	case step == "" || d.declared[key] || holdsStep(d.destroyed[source], step):
		return tree.Dropped
	case d.blocksTaken[source] || d.handedOver[key] || holdsStep(d.historyOf(source).handedOver, step):
		return tree.TakenOver
	case slices.Contains(job.Skip, step) || slices.Contains(job.Skip, block):
		return tree.TakenOver // a person has named what is no longer there
	case !d.scan.Session.Selection().Takes(step):
		return tree.NotAsked
	case job.GitOps != "" || d.historyOf(source).isCut:
		return tree.MaybeTakenOver
	}
	return tree.Vanished
}

func holdsStep(addresses []string, step string) bool {
	return slices.ContainsFunc(addresses, func(address string) bool { return cluster.Matches(address, step) })
}

func (d *departures) historyOf(source string) history {
	found, isKnown := d.histories[source]
	if isKnown {
		return found
	}
	session := d.scan.Session
	input, _, err := session.Identify(project.Absolute(d.scan.Job.Home, source), "")
	if err == nil && input.Kind == load.Module && input.Folder {
		found = readHistory(session.Context(), session.Files.Abs(input.Path))
	}
	d.histories[source] = found
	return found
}

func (d *departures) look() {
	if d.declared != nil {
		return
	}
	d.declared = map[[2]string]bool{}
	d.handedOver = map[[2]string]bool{}
	d.destroyed = map[string][]string{}
	d.deleted = map[string]bool{}
	d.blocksTaken = map[string]bool{}
	d.histories = map[string]history{}
	for _, source := range d.scan.Sources {
		if source.Outcome != nil {
			d.noteSteps(source.Name, source.Outcome)
		}
	}
	for _, name := range d.scan.Index.Sources() {
		d.deleted[name] = d.scan.IsDeleted(name)
	}
	for _, e := range d.environments {
		d.noteHandovers(e)
	}
}

func (d *departures) noteSteps(source string, outcome *load.Outcome) {
	d.destroyed[source] = append(d.destroyed[source], outcome.Destroyed...)
	for _, resource := range outcome.Resources {
		d.declared[[2]string{source, cluster.WithoutIndexes(resource.Address)}] = true
	}
	for _, step := range outcome.Steps {
		d.declared[[2]string{source, cluster.WithoutIndexes(step.Name)}] = true
	}
}

func (d *departures) noteHandovers(e environment) {
	for _, file := range e.index.Files {
		for _, step := range file.HandedOverSteps() {
			d.handedOver[[2]string{file.Source, cluster.WithoutIndexes(step)}] = true
		}
		if !file.IsRemovedBlocks() {
			continue
		}
		name := filepath.Join(e.dir, file.Path)
		_, err := os.Lstat(name)
		_, folderErr := os.Lstat(filepath.Dir(name))
		if errors.Is(err, fs.ErrNotExist) && folderErr == nil {
			d.blocksTaken[file.Source] = true
		}
	}
}
