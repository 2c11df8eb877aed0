package tree

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	yamlExtension     = ".yaml"
	kustomizationName = "kustomization.yaml"
	// removedExtension is one that Terraform does not load, so nothing happens until a person moves the file.
	removedExtension = ".tf.txt"
	// maxSegment leaves room for a number and an extension within the 255 bytes of common file systems.
	maxSegment = 120
)

// names hands out paths that differ even on a disk that ignores case.
type names struct {
	taken map[string]bool
	// folders has the first spelling of each folder.
	folders map[string]string
	// tried has the last number given to a stem, which keeps many repeats linear.
	tried map[string]int
}

func newNames() *names {
	return &names{taken: map[string]bool{}, folders: map[string]string{}, tried: map[string]int{}}
}

// reserve marks the path of a file that stays.
func (n *names) reserve(file string) {
	n.taken[strings.ToLower(file)] = true
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		n.folders[strings.ToLower(dir)] = dir
	}
}

// folder returns the folder that mirrors a relative path.
func (n *names) folder(mirrored string) (dir string) {
	for part := range strings.SplitSeq(mirrored, "/") {
		if part == "." {
			continue
		}
		part = segment(part)
		extension := strings.ToLower(path.Ext(part))
		if extension == yamlExtension || extension == ".yml" || extension == ".txt" {
			part = part[:len(part)-len(extension)] + "_" + extension[1:] // so that no folder has a file's name
		}
		if strings.EqualFold(part, "kustomization") {
			part += "_"
		}
		dir = path.Join(dir, part)
		if first, seen := n.folders[strings.ToLower(dir)]; seen {
			dir = first
		}
		n.folders[strings.ToLower(dir)] = dir
	}
	return dir
}

// file returns a free path in a folder, numbering the stem if need be.
func (n *names) file(dir, stem, extension string) string {
	stem = path.Join(dir, segment(stem))
	key := strings.ToLower(stem + extension)
	for {
		n.tried[key]++
		name := stem + extension
		if number := n.tried[key]; number > 1 {
			name = stem + "-" + strconv.Itoa(number) + extension
		}
		if folded := strings.ToLower(name); !n.taken[folded] && path.Base(folded) != kustomizationName {
			n.taken[folded] = true
			return name
		}
	}
}

// segment turns any text into one name that every common file system, shell and kustomize take as it is.
func segment(text string) string {
	name := []byte(strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, text))
	if len(name) == 0 {
		return "_"
	}
	if len(name) > maxSegment {
		name = append(name[:maxSegment-9], "-"+digest([]byte(text))[:8]...)
	}
	if name[0] == '.' || name[0] == '-' {
		name[0] = '_'
	}
	if name[len(name)-1] == '.' {
		name[len(name)-1] = '_'
	}
	if isDevice(string(name)) {
		return "_" + string(name)
	}
	return string(name)
}

// isDevice reports whether Windows reserves the name, which it does with any extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if len(stem) == 4 && '0' <= stem[3] && stem[3] <= '9' {
		return stem[:3] == "com" || stem[:3] == "lpt"
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
}

// withoutExtensions drops those of a source file: app.yml.j2 gives app.
func withoutExtensions(name string) string {
	for {
		extension := path.Ext(name)
		known := slices.Contains(
			[]string{".j2", ".jinja", ".jinja2", ".yaml", ".yml", ".json", ".tf", ".tofu"},
			strings.ToLower(extension),
		)
		if !known || path.Base(name) == extension {
			return name
		}
		name = strings.TrimSuffix(name, extension)
	}
}
