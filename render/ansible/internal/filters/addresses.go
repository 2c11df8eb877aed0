package filters

import (
	"cmp"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// utility defines a filter of ansible.utils, with the names that it had before it moved there.
func utility(name, parameters, summary string, run func(*call) value) *builtin {
	return jinja.Define("ansible.utils."+name, parameters, summary, run).Alias(name + " ansible.netcommon." + name).
		Of(render.ShapeText)
}

// onNetwork is utility for a filter that gives False for what is no address.
func onNetwork(name, parameters, summary string, run func(*call, network) value) *builtin {
	return utility(name, parameters, summary, func(c *call) value {
		c.Budget().Step()
		n, valid := parseNetwork(c.Str(c.Self), 0)
		if !valid {
			return false
		}
		return run(c, n)
	})
}

func addressFilters() []*builtin {
	ask := func(version int) func(*call) value {
		return func(c *call) value {
			if !py.Is[string](c.Self) && !py.Is[*py.List](c.Self) && !py.IsInteger(c.Self) {
				py.Expected("an address or a list of them", c.Self)
			}
			return ipaddr(c, c.Self, c.Str(c.Or(0, "")), max(version, py.ToInt(c.Or(1, 0))))
		}
	}
	return []*builtin{
		utility("ipaddr", "query?, version?", "Checks an address or network, or answers a query about it.", ask(0)),
		utility("ipv4", "query?", "As `ipaddr`, for IPv4 alone.", ask(4)),
		utility("ipv6", "query?", "As `ipaddr`, for IPv6 alone.", ask(6)),
		utility("ipwrap", "query?", "With brackets around IPv6 addresses.", wrapAddresses),
		utility("ipmath", "amount", "The address at a distance.", func(c *call) value {
			return offset(mustNetwork(c, c.Self).Addr(), integer(c.Arg(0))).String()
		}),
		utility("ip4_hex", "delimiter?", "An IPv4 address in hexadecimal.", func(c *call) value {
			return c.Join(py.AsText(c.Or(0, "")),
				c.Items(py.Bytes(mustNetwork(c, c.Self).Addr().AsSlice())), func(b value) string {
					return fmt.Sprintf("%02x", b)
				})
		}),
		utility("network_in_network", "test", "Whether the other lies in this network.", func(c *call) value {
			return mustNetwork(c, c.Self).covers(mustNetwork(c, c.Arg(0)))
		}),
		utility("network_in_usable", "test",
			"Whether the other lies in this network's usable range.", func(c *call) value {
				first, last := mustNetwork(c, c.Self).usable()
				inner := mustNetwork(c, c.Arg(0))
				return !inner.first().Less(first) && !last.Less(inner.last())
			}),
		utility("reduce_on_network", "network", "The addresses that lie in a network.", func(c *call) value {
			outer := mustNetwork(c, c.Arg(0))
			return py.NewList(slices.DeleteFunc(c.OwnItems(c.Self), func(item value) bool {
				return !outer.covers(mustNetwork(c, item))
			})...)
		}).Of(render.ShapeList),
		utility("cidr_merge", "action?", "The fewest networks that cover these, or with `span` one.", mergeNetworks).
			Of(render.ShapeList),
		onNetwork("nthhost", "query?", "The address at an index of a network.", func(c *call, n network) value {
			if index, ok := py.ParseInt(c.Str(c.Arg(0)), 10); ok {
				if address, ok := n.at(py.BigInt(index)); ok {
					return address.String()
				}
			}
			return false
		}),
		onNetwork("next_nth_usable", "offset", "A later usable address.", func(c *call, n network) value {
			return n.usableAt(integer(c.Arg(0)))
		}),
		onNetwork("previous_nth_usable", "offset", "An earlier usable address.", func(c *call, n network) value {
			return n.usableAt(new(big.Int).Neg(integer(c.Arg(0))))
		}),
		onNetwork("ipsubnet", "query?, index?", "Counts, picks or locates subnets.", subnet),
	}
}

// integer reads an argument that the collection converts from text.
func integer(v value) *big.Int {
	if py.IsInteger(v) {
		return py.BigInt(v)
	}
	return py.BigInt(py.ToInt(v))
}

func mustNetwork(c *call, v value) network {
	c.Budget().Step()
	n, valid := parseNetwork(c.Str(v), 0)
	if !valid {
		py.Fail("%s is not an IP address or network", c.Repr(v))
	}
	return n
}

func wrapAddresses(c *call) value {
	query := c.Str(c.Or(0, ""))
	switch subject := c.Self.(type) {
	case *py.List:
		items := c.OwnItems(subject)
		for i, item := range items {
			if py.Truth(ipaddr(c, item, query, 0)) {
				items[i] = ipaddr(c, item, "wrap", 0)
			}
		}
		return py.NewList(items...)
	case string, bool:
		if answer := ipaddr(c, subject, query, 0); py.Truth(answer) {
			return ipaddr(c, answer, "wrap", 0)
		}
	default:
		py.Expected("an address or a list of them", subject)
	}
	return c.Self
}

func subnet(c *call, n network) value {
	query := c.Str(c.Or(0, ""))
	width := n.Addr().BitLen()
	if query == "" {
		return n.Masked().String()
	}
	if strings.Trim(query, "0123456789") != "" {
		outer := mustNetwork(c, query)
		if !outer.covers(n) {
			py.Fail("%s is not in the subnet %s", n.Masked(), outer.Masked())
		}
		distance := new(big.Int).Sub(numberOf(n.first()), numberOf(outer.first()))
		return distance.Add(distance.Rsh(distance, uint(n.hostBits())), big.NewInt(1)).String()
	}
	bits := py.ToInt(query)
	switch {
	case bits > width:
		return false
	case n.hostBits() == 0:
		index := py.ToInt(c.Or(1, 0))
		if 2*index > width+1 || index < bits-width {
			return false
		}
		if index < 0 {
			bits = width
		}
		if bits+index >= width {
			py.Fail("there is no such network around the address")
		}
		return netip.PrefixFrom(n.Addr(), bits+index).Masked().String()
	case bits < n.Bits() && c.Arg(1) != nil:
		return false
	case bits < n.Bits():
		py.Fail("the subnets must be smaller than the network")
	case c.Arg(1) == nil:
		return powerOfTwo(bits - n.Bits()).String()
	}
	if address, ok := n.at(new(big.Int).Lsh(integer(c.Arg(1)), uint(width-bits))); ok {
		return netip.PrefixFrom(address, bits).String()
	}
	return false
}

func mergeNetworks(c *call) value {
	var all, merged []network
	for _, item := range c.Items(c.Self) {
		all = append(all, network{Prefix: mustNetwork(c, item).Masked()})
	}
	slices.SortFunc(all, func(a, b network) int { return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits()) })
	wider := func(n network) network { return network{Prefix: netip.PrefixFrom(n.Addr(), n.Bits()-1).Masked()} }
	action := c.Or(0, "merge")
	if action == "span" && len(all) > 0 {
		span := all[0]
		for _, n := range all {
			for span.Bits() > 0 && !span.covers(n) {
				span = wider(span)
			}
		}
		return span.String()
	}
	if action == "span" {
		return nil
	}
	if action != "merge" {
		py.Fail("the action must be merge or span")
	}
	for _, n := range all {
		if len(merged) > 0 && merged[len(merged)-1].covers(n) {
			continue
		}
		for len(merged) > 0 && wider(merged[len(merged)-1]) == wider(n) && n.Bits() > 0 {
			merged = merged[:len(merged)-1]
			n = wider(n)
		}
		merged = append(merged, n)
	}
	texts := py.NewList()
	for _, n := range merged {
		texts.Append(n.String())
	}
	return texts
}

func addressTests() []*builtin {
	is := func(name, parameters, summary string, holds func(*call, network) bool) *builtin {
		return jinja.Define("ansible.utils."+name, parameters, summary, func(c *call) value {
			c.Budget().Step()
			text := c.Str(c.Self)
			if address, zone, _ := strings.Cut(text, "%"); zone != "" && strings.Contains(address, ":") &&
				!strings.ContainsAny(zone, "%/") {
				text = address
			}
			n, valid := parseNetwork(text, 0)
			return valid && (strings.ContainsAny(text, ".:") || py.IsInteger(c.Self)) && n.Addr() == n.first() &&
				holds(c, n)
		})
	}
	inside := func(c *call, n network) func(value) bool {
		return func(outer value) bool { return mustNetwork(c, outer).covers(n) }
	}
	return []*builtin{
		is("ip", "", "An address or network.", func(*call, network) bool { return true }),
		is("ipv4", "", "An IPv4 address or network.", func(_ *call, n network) bool { return n.version() == 4 }),
		is("ipv6", "", "An IPv6 address or network.", func(_ *call, n network) bool { return n.version() == 6 }),
		is("ip_address", "", "An address.", func(_ *call, n network) bool { return !n.masked }),
		is("ipv4_address", "", "An IPv4 address.", func(_ *call, n network) bool {
			return !n.masked && n.version() == 4
		}),
		is("ipv6_address", "", "An IPv6 address.", func(_ *call, n network) bool {
			return !n.masked && n.version() == 6
		}),
		is("loopback", "", "A loopback address.", func(_ *call, n network) bool { return !n.masked && n.isLoopback() }),
		is("multicast", "", "A multicast address.", func(_ *call, n network) bool {
			return !n.masked && n.isMulticast()
		}),
		is("in_network", "network", "Lies in the network.", func(c *call, n network) bool {
			return inside(c, n)(c.Arg(0))
		}).
			Alias("ansible.utils.subnet_of"),
		is("in_any_network", "networks", "Lies in one of the networks.", func(c *call, n network) bool {
			return slices.ContainsFunc(c.Items(c.Arg(0)), inside(c, n))
		}),
		is("supernet_of", "network_b", "Holds the network.", func(c *call, n network) bool {
			return n.covers(mustNetwork(c, c.Arg(0)))
		}),
	}
}
