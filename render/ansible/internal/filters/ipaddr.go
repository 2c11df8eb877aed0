package filters

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// ipaddr answers a query about an address, or about each of a list. It is False for what is no address.
func ipaddr(c *call, subject value, query string, version int) value {
	c.Budget().Step()
	if list, ok := subject.(*py.List); ok {
		c.Enter()
		answers := py.NewList()
		for _, item := range list.Items() {
			if answer := ipaddr(c, item, query, version); py.Truth(answer) {
				answers.Append(answer)
			}
		}
		c.Leave()
		return answers
	}
	text := c.Str(subject)
	n, valid := parseNetwork(text, version)
	if !valid || !py.Truth(subject) || version != 0 && n.version() != version {
		return false
	}
	if !strings.ContainsAny(text, ".:") {
		text = n.String()
	}
	for _, answer := range []func(network, string, string) (value, bool){
		describeNetwork,
		describeHost,
		describeRange,
		classify,
	} {
		if result, known := answer(n, query, text); known {
			return result
		}
	}
	if outer, ok := parseNetwork(query, 0); ok && strings.ContainsAny(query, ".:") {
		return when(outer.covers(n), text)
	}
	index, ok := py.ParseInt(query, 10)
	if !ok {
		py.Fail("ipaddr has no query %s", py.Quote(query))
	} else if n.hostBits() == 0 {
		return ipaddr(c, subject, "", version)
	} else if address, ok := n.at(py.BigInt(index)); ok {
		return netip.PrefixFrom(address, n.Bits()).String()
	}
	return false
}

func when(condition bool, answer value) value {
	if condition {
		return answer
	}
	return nil
}

func describeNetwork(n network, query, _ string) (value, bool) {
	switch query {
	case "":
		if !n.masked {
			return n.Addr().String(), true
		}
		return n.String(), true
	case "bool":
		return true, true
	case "cidr":
		return n.String(), true
	case "subnet", "network/prefix":
		return n.Masked().String(), true
	case "net":
		return when(!n.isHost(), n.String()), true
	case "network", "network_id":
		return n.first().String(), true
	case "netmask":
		return n.netmask().String(), true
	case "hostmask", "wildcard":
		return n.hostmask().String(), true
	case "network_netmask":
		return fmt.Sprint(n.first(), " ", n.netmask()), true
	case "network_wildcard":
		return fmt.Sprint(n.first(), " ", n.hostmask()), true
	case "broadcast":
		return when(n.hostBits() > 1, n.last().String()), true
	case "prefix":
		return n.Bits(), true
	case "size":
		return py.Integer(n.size()), true
	case "size_usable":
		if n.hostBits() <= 1 {
			return 2 * n.hostBits(), true
		}
		return py.Integer(new(big.Int).Sub(n.size(), big.NewInt(2))), true
	case "type":
		return map[bool]string{true: "address", false: "network"}[n.isHost()], true
	case "version":
		return n.version(), true
	}
	return nil, false
}

func describeHost(n network, query, text string) (value, bool) {
	address := n.Addr()
	pair := n.hostBits() == 1
	switch query {
	case "address", "ip":
		return when(n.isHost() || pair || address.Is6(), address.String()), true
	case "host":
		return when(n.isHost() || pair && address.Is4(), n.String()), true
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		if n.hostBits() > 1 && (address == n.first() || address == n.last()) {
			return false, true
		}
		return n.String(), true
	case "ip/prefix":
		return when(pair || address != n.first(), n.String()), true
	case "ip_netmask":
		return when(pair || address != n.first(), fmt.Sprint(address, " ", n.netmask())), true
	case "int":
		if n.masked {
			return fmt.Sprint(numberOf(address), "/", n.Bits()), true
		}
		return py.Integer(numberOf(address)), true
	case "revdns":
		return reverseName(address), true
	case "wrap":
		if address.Is4() {
			return text, true
		}
		if n.masked {
			return fmt.Sprintf("[%s]/%d", address, n.Bits()), true
		}
		return "[" + address.String() + "]", true
	case "ipv4", "v4", "ipv6", "v6", "6to4":
		return convertAddress(n, query, text), true
	}
	return nil, false
}

func reverseName(address netip.Addr) string {
	parts := strings.Split(address.String(), ".")
	zone := ".in-addr.arpa."
	if address.Is6() {
		parts = strings.Split(hex.EncodeToString(address.AsSlice()), "")
		zone = ".ip6.arpa."
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".") + zone
}

func convertAddress(n network, query, text string) value {
	data := n.Addr().AsSlice()
	switch {
	case query == "6to4" && n.version() == 4 && n.isHost():
		return fmt.Sprintf("2002:%x:%x::1/48", data[:2], data[2:])
	case query == "6to4":
		if n.isHost() && n.within("2002::/16") {
			return text
		}
	case strings.HasSuffix(query, fmt.Sprint(n.version())):
		return text
	case n.version() == 4:
		return netip.PrefixFrom(netip.AddrFrom16(n.Addr().As16()), n.Bits()+96).String()
	case n.within("::/96 ::ffff:0:0/96") && n.Bits() >= 96:
		return netip.PrefixFrom(netip.AddrFrom4([4]byte(data[12:])), n.Bits()-96).String()
	}
	return false
}

func describeRange(n network, query, _ string) (answer value, known bool) {
	first, last := n.usable()
	switch query {
	case "first_usable":
		answer = first.String()
	case "last_usable":
		answer = last.String()
	case "range_usable":
		answer = fmt.Sprint(first, "-", last)
	case "next_usable":
		answer = n.usableAt(big.NewInt(1))
	case "previous_usable":
		answer = n.usableAt(big.NewInt(-1))
	case "peer":
		answer = first.String()
		if n.Addr() == first {
			answer = last.String()
		}
		if first.Next() != last || n.Addr() != first && n.Addr() != last {
			py.Fail("only a usable address of a point-to-point network has a peer")
		}
	default:
		return nil, false
	}
	if !n.masked {
		py.Fail("the query %s needs a network, not an address", query)
	}
	return when(n.hostBits() > 0, answer), true
}

func classify(n network, query, text string) (value, bool) {
	switch query {
	case "link-local":
		return when(n.within("169.254.0.0/16 fe80::/10"), text), true
	case "lo", "loopback":
		return when(n.isLoopback(), text), true
	case "multicast", "unicast":
		return when(n.isMulticast() == (query == "multicast"), text), true
	case "private":
		return when(!n.isGlobal(), text), true
	case "public":
		return when(
			n.isGlobal() && !n.isMulticast() && prefixLength(n.Addr().String(), n.Addr().BitLen()) < 0,
			text,
		), true
	}
	return nil, false
}
