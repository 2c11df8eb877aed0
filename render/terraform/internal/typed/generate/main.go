// Command generate writes schema.txt from the schemas of the hashicorp/kubernetes provider.
//
// It needs tofu on PATH. KUBERNETES_PROVIDERS lists plugin folders, as PATH lists its own, oldest release first. Each
// holds one release under registry.terraform.io/hashicorp/kubernetes. A type is taken from the last release to have it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

const source = "registry.terraform.io/hashicorp/kubernetes"

func main() {
	if err := generate(filepath.SplitList(os.Getenv("KUBERNETES_PROVIDERS"))); err != nil {
		log.Fatal(err)
	}
}

func generate(pluginDirs []string) error {
	if len(pluginDirs) == 0 {
		return errors.New("set KUBERNETES_PROVIDERS to the plugin folders of the provider's releases, oldest first")
	}
	types := map[string]resource{}
	for _, dir := range pluginDirs {
		found, err := readSchemas(dir)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		maps.Copy(types, found)
	}
	delete(types, "kubernetes_manifest")
	return os.WriteFile("schema.txt", []byte(tabulate(types)), 0o644)
}

func readSchemas(pluginDir string) (map[string]resource, error) {
	module, err := os.MkdirTemp("", "provider")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(module)
	settings := `{"terraform": {"required_providers": {"kubernetes": {"source": "` + source + `"}}}}`
	if err := os.WriteFile(filepath.Join(module, "main.tf.json"), []byte(settings), 0o644); err != nil {
		return nil, err
	}
	if _, err := tofu(module, "init", "-plugin-dir="+pluginDir); err != nil {
		return nil, err
	}
	output, err := tofu(module, "providers", "schema", "-json")
	if err != nil {
		return nil, err
	}
	var schemas struct {
		Providers map[string]struct {
			Resources map[string]resource `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	err = json.Unmarshal(output, &schemas)
	return schemas.Providers[source].Resources, err
}

func tofu(dir string, args ...string) ([]byte, error) {
	command := exec.CommandContext(context.Background(), "tofu", args...)
	command.Dir = dir
	command.Stderr = os.Stderr
	return command.Output()
}
