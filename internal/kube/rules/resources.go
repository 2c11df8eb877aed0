package rules

import (
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// isExtended reports whether a resource is a device that comes in whole units, such as example.com/gpu.
func isExtended(resource string) bool {
	return strings.Contains(resource, "/") && !strings.Contains(resource, "kubernetes.io/")
}

// resourceName allows some plain names, huge pages, and any name with a domain.
func resourceName(plain string) check {
	return func(p *place) {
		if name := p.node.Text; strings.Contains(name, "/") ||
			strings.HasPrefix(strings.TrimPrefix(name, "requests."), "hugepages-") {
			qualifiedName(p)
		} else if !slices.Contains(strings.Fields(plain), name) {
			p.mustBe(unsupportedValue, "%s, hugepages-SIZE, or a name with a domain",
				strings.Join(strings.Fields(plain), ", "))
		}
	}
}

func containerResources(p *place) {
	keys(resourceName("cpu memory ephemeral-storage"))(p)
	at("{}", notNegative, func(value *place) {
		if amount, ok := quantity.Parse(value.node.Text); ok && isExtended(value.key) && !quantity.IsWhole(amount) {
			value.mustBe(invalidQuantity, "a whole number")
		}
	})(p)
}

func requestsFitLimits(p *place) {
	entriesNotAbove("requests", "limits")(p)
	if field.HasPlaceholder(p.node) {
		return
	}
	limits := p.node.Get("limits").Finder()
	hasHugePages := false
	hasMemory := false
	at("requests{} limits{}", func(amount *place) {
		isHuge := strings.HasPrefix(amount.key, "hugepages-")
		hasHugePages = hasHugePages || isHuge
		hasMemory = hasMemory || amount.key == "cpu" || amount.key == "memory"
		if (isHuge || isExtended(amount.key)) && !amount.node.Equal(limits(amount.key)) {
			amount.refuse(invalidQuantity,
				"needs a limit that is equal to it, since the resource cannot be overcommitted")
		}
	})(p)
	if hasHugePages && !hasMemory {
		p.refuse(requiredField, "needs cpu or memory beside huge pages")
	}
}

// entriesNotAbove compares the quantities of two maps, key by key.
func entriesNotAbove(lower, upper string) check {
	return func(p *place) {
		bound := p.node.Get(upper).Finder()
		at(lower+"{}", func(entry *place) {
			if limit := bound(entry.key); limit.Is(manifest.String) {
				low, hasLow := quantity.Parse(entry.node.Text)
				if high, hasHigh := quantity.Parse(limit.Text); hasLow && hasHigh && low.Cmp(high) > 0 {
					entry.mustBe(invalidQuantity, "at most %s, which is %s", p.get(upper).pathOf(entry.key),
						unquoted(limit))
				}
			}
		})(p)
	}
}
