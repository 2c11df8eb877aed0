package supplied

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
)

// Instance is one instance of a resource or data source in a state.
type Instance struct {
	Address string
	Type    string
	IsData  bool
	// Provider has the type of the provider as its local name. ProviderModule is the module that configures it.
	Provider       config.ProviderName
	ProviderModule string
	Value          cty.Value
	// File names the state.
	File string
}

// Instances are those of a state.
type Instances struct {
	All       []*Instance
	ByAddress map[string]*Instance
	// ByModule has all that are in a module instance, at any depth.
	ByModule map[string][]*Instance
}

// identity is how a state names an instance.
type identity struct {
	module       string
	mode         string
	resourceType string
	name         string
	key          any
	// provider is a source address, or a configuration such as module.a.provider["SOURCE"].alias.
	provider string
}

func (id identity) address() string {
	address := id.resourceType + "." + id.name
	if id.mode == "data" {
		address = "data." + address
	}
	if id.module != "" {
		address = id.module + "." + address
	}
	switch key := id.key.(type) {
	case json.Number:
		address += "[" + key.String() + "]"
	case string:
		address += "[" + strconv.Quote(key) + "]"
	}
	return address
}

// add replaces the value of an instance that is there already.
func (s *Instances) add(id identity, v cty.Value, file string) {
	if s.ByAddress == nil {
		s.ByAddress = map[string]*Instance{}
		s.ByModule = map[string][]*Instance{}
	}
	if earlier := s.ByAddress[id.address()]; earlier != nil {
		earlier.Value = v
		return
	}
	instance := &Instance{Address: id.address(), Type: id.resourceType, IsData: id.mode == "data", Value: v, File: file}
	source := id.provider
	if module, rest, isConfiguration := strings.Cut(id.provider, `provider["`); isConfiguration {
		instance.ProviderModule = strings.TrimSuffix(module, ".")
		source, rest, _ = strings.Cut(rest, `"]`)
		instance.Provider.Alias = strings.TrimPrefix(rest, ".")
	}
	instance.Provider.Local = source[strings.LastIndexByte(source, '/')+1:]
	s.All = append(s.All, instance)
	s.ByAddress[instance.Address] = instance
	path := id.module + ".module."
	for end := range len(id.module) + 1 {
		if end > 0 && strings.HasPrefix(path[end:], ".module.") {
			s.ByModule[path[:end]] = append(s.ByModule[path[:end]], instance)
		}
	}
}

// ViewOf returns a view that has one value.
func ViewOf(v cty.Value) View { return View{value: v, rank: 1} }
