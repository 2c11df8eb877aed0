package rules

import (
	"net/netip"

	netutils "k8s.io/utils/net"
)

// parseIP allows leading zeros, as the server did in its older fields.
func parseIP(text string) (netip.Addr, bool) {
	address, ok := netip.AddrFromSlice(netutils.ParseIPSloppy(text))
	return address.Unmap(), ok
}

func parseCIDR(text string) (netip.Prefix, bool) {
	_, network, err := netutils.ParseCIDRSloppy(text)
	if err != nil {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(network.String())
	return prefix, err == nil
}

func isIP(text string) bool {
	_, ok := parseIP(text)
	return ok
}

func ipAddress(p *place) {
	byGate("StrictIPCIDRValidation", strictIP, format(invalidValue, "an IP address", isIP))(p)
}

func strictIP(p *place) {
	format(invalidValue, "an IP address, without leading zeros and not IPv4 written as IPv6", func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err == nil && !address.Is4In6() && address.Zone() == ""
	})(p)
}

func cidr(p *place) {
	lenient := format(invalidValue, "a range such as 10.0.0.0/8", func(text string) bool {
		_, ok := parseCIDR(text)
		return ok
	})
	byGate("StrictIPCIDRValidation", strictCIDR, lenient)(p)
}

func strictCIDR(p *place) {
	prefix, err := netip.ParsePrefix(p.node.Text)
	switch {
	case err != nil || prefix.Addr().Is4In6():
		p.mustBe(invalidValue, "a range such as 10.0.0.0/8, without leading zeros and not IPv4 written as IPv6")
	case prefix != prefix.Masked():
		finding := p.mustBe(invalidValue, "a range with no bits set beyond its prefix")
		if !p.isSecret() {
			finding.Hint = "write " + prefix.Masked().String() + " for the whole range"
		}
	}
}

// routableIP refuses addresses that mean something else on each node.
func routableIP(p *place) {
	ip, ok := parseIP(p.node.Text)
	if ok && (ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast()) {
		p.mustBe(invalidValue, "an IP address that is not unspecified, loopback or link-local")
	} else {
		ipAddress(p)
	}
}
