package filters

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// network is netaddr's IPNetwork: an address with the length of its prefix.
type network struct {
	netip.Prefix
	// masked says that the prefix was written.
	masked bool
}

// parseNetwork reads an address or a network, as text or as a number. The version is 4, 6 or 0 for either.
func parseNetwork(text string, version int) (n network, valid bool) {
	written, mask, masked := strings.Cut(text, "/")
	address, err := netip.ParseAddr(written)
	valid = err == nil && address.Zone() == ""
	if number, ok := new(big.Int).SetString(written[:min(len(written), 50)], 10); ok && written[0] != '+' {
		address, valid = addressOf(number, 32)
		if !valid || version == 6 && !masked {
			address, valid = addressOf(number, 128)
		}
	}
	bits := address.BitLen()
	if masked {
		bits = prefixLength(mask, bits)
	}
	n = network{netip.PrefixFrom(address, bits), masked}
	return n, valid && n.IsValid()
}

// prefixLength reads a length, a netmask or a hostmask. It is -1 for none of them.
func prefixLength(mask string, width int) int {
	if bits, err := strconv.Atoi(mask); err == nil {
		return bits
	}
	address, err := netip.ParseAddr(mask)
	for _, form := range []func(network) netip.Addr{network.netmask, network.hostmask} {
		for bits := 0; bits <= width && err == nil && address.BitLen() == width; bits++ {
			if form(network{Prefix: netip.PrefixFrom(address, bits)}) == address {
				return bits
			}
		}
	}
	return -1
}

func numberOf(address netip.Addr) *big.Int { return new(big.Int).SetBytes(address.AsSlice()) }

func addressOf(number *big.Int, width int) (netip.Addr, bool) {
	if number.Sign() < 0 || number.BitLen() > width {
		return netip.Addr{}, false
	}
	return netip.AddrFromSlice(number.FillBytes(make([]byte, width/8)))
}

// offset returns the address that lies a distance after another.
func offset(address netip.Addr, distance *big.Int) netip.Addr {
	moved, valid := addressOf(new(big.Int).Add(numberOf(address), distance), address.BitLen())
	if !valid {
		py.Fail("the result lies outside the range of addresses")
	}
	return moved
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func (n network) hostBits() int { return n.Addr().BitLen() - n.Bits() }

func (n network) size() *big.Int { return powerOfTwo(n.hostBits()) }

func (n network) version() int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

func (n network) first() netip.Addr { return n.Masked().Addr() }

func (n network) last() netip.Addr { return offset(n.first(), numberOf(n.hostmask())) }

func (n network) hostmask() netip.Addr {
	mask, _ := addressOf(new(big.Int).Sub(n.size(), big.NewInt(1)), n.Addr().BitLen())
	return mask
}

func (n network) netmask() netip.Addr {
	mask, _ := addressOf(new(big.Int).Sub(powerOfTwo(n.Addr().BitLen()), n.size()), n.Addr().BitLen())
	return mask
}

// usable returns the range that hosts can have.
func (n network) usable() (first, last netip.Addr) {
	if n.hostBits() <= 1 {
		return n.first(), n.last()
	}
	return n.first().Next(), n.last().Prev()
}

// usableAt returns the usable address at a distance from the network's own, or None.
func (n network) usableAt(distance *big.Int) value {
	first, last := n.usable()
	if address := offset(n.Addr(), distance); n.hostBits() > 0 && !address.Less(first) && !last.Less(address) {
		return address.String()
	}
	return nil
}

// at returns the address at an index, which counts from the end if it is negative.
func (n network) at(index *big.Int) (netip.Addr, bool) {
	if index.Sign() < 0 {
		index = new(big.Int).Add(index, n.size())
	}
	if index.Sign() < 0 || index.Cmp(n.size()) >= 0 {
		return netip.Addr{}, false
	}
	return offset(n.first(), index), true
}

func (n network) covers(other network) bool {
	return n.Bits() <= other.Bits() && n.Contains(other.Addr())
}

// isHost reports whether the address is more than the name of its network.
func (n network) isHost() bool { return n.hostBits() == 0 || n.Addr() != n.first() }

func (n network) within(ranges string) bool {
	return slices.ContainsFunc(strings.Fields(ranges), func(text string) bool {
		return netip.MustParsePrefix(text).Contains(n.Addr())
	})
}

// isGlobal follows IANA's registries of special addresses.
func (n network) isGlobal() bool {
	const special = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 " +
		"192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
		"::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10"
	const exceptions = "192.0.0.9/32 192.0.0.10/32 " +
		"2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"
	return n.within(exceptions) || !n.within(special)
}

func (n network) isMulticast() bool { return n.within("224.0.0.0/4 ff00::/8") }

func (n network) isLoopback() bool { return n.within("127.0.0.0/8 ::1/128") }
