package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

// fluxObject has the fields of a HelmRelease and of its sources that say what Flux installs.
type fluxObject struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		ReleaseName      string
		TargetNamespace  string
		StorageNamespace string
		Values           json.RawMessage
		ChartRef         fluxReference
		Chart            struct {
			Spec struct {
				Chart     string
				Version   string
				SourceRef fluxReference
			}
		}
		URL string
		Ref struct{ Tag, Semver string }
	}
}

type fluxReference struct{ Kind, Name string }

type installedRelease struct {
	Name       string          `json:"name"`
	Namespace  string          `json:"namespace"`
	Repository string          `json:"repository"`
	Chart      string          `json:"chart"`
	Version    string          `json:"version"`
	Values     json.RawMessage `json:"values"`
}

// installedBy returns what Flux would install for a HelmRelease.
func installedBy(object fluxObject, all []fluxObject) installedRelease {
	spec := object.Spec
	reference := cmp.Or(spec.ChartRef, spec.Chart.Spec.SourceRef)
	installed := installedRelease{
		Name:      spec.ReleaseName,
		Namespace: spec.TargetNamespace,
		Chart:     spec.Chart.Spec.Chart,
		Version:   spec.Chart.Spec.Version,
		Values:    json.RawMessage(cmp.Or(string(spec.Values), "{}")),
	}
	for _, source := range all {
		isNamed := fluxReference{Kind: source.Kind, Name: source.Metadata.Name} == reference
		if !isNamed || source.Metadata.Namespace != object.Metadata.Namespace {
			continue
		}
		installed.Repository = source.Spec.URL
		if source.Kind == "OCIRepository" {
			slash := strings.LastIndexByte(source.Spec.URL, '/')
			installed.Repository = source.Spec.URL[:slash]
			installed.Chart = source.Spec.URL[slash+1:]
			installed.Version = cmp.Or(source.Spec.Ref.Tag, source.Spec.Ref.Semver)
		}
	}
	return installed
}

func checkReleases(t *testing.T, c *recorded.Case, stdout string) {
	var list struct{ Items []fluxObject }
	if err := json.Unmarshal([]byte(stdout), &list); err != nil {
		t.Fatal(err)
	}
	var got, want []installedRelease
	for _, object := range list.Items {
		if object.Kind != "HelmRelease" {
			continue
		}
		if object.Spec.StorageNamespace != object.Spec.TargetNamespace {
			t.Errorf("Flux would not find the installed release %s", object.Spec.ReleaseName)
		}
		got = append(got, installedBy(object, list.Items))
	}
	for line := range strings.Lines(*c.Releases) {
		var wanted installedRelease
		if err := json.Unmarshal([]byte(line), &wanted); err != nil {
			t.Fatal(err)
		}
		isTwin := func(other installedRelease) bool {
			return other.Name == wanted.Name && other.Namespace == wanted.Namespace
		}
		if twin := slices.IndexFunc(got, isTwin); twin >= 0 { // a key that the case omits goes unchecked
			wanted.Repository = cmp.Or(wanted.Repository, got[twin].Repository)
			wanted.Chart = cmp.Or(wanted.Chart, got[twin].Chart)
			wanted.Version = cmp.Or(wanted.Version, got[twin].Version)
		}
		want = append(want, wanted)
	}
	if difference := gocmp.Diff(canonicalReleases(t, want), canonicalReleases(t, got)); difference != "" {
		t.Errorf("releases (-want +got):\n%s", difference)
	}
}

func canonicalReleases(t *testing.T, releases []installedRelease) string {
	var lines []json.RawMessage
	for _, one := range releases {
		line, err := json.Marshal(one)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	text, err := recorded.Canonical(lines)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
