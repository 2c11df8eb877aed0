package funcs

import (
	"errors"
	"fmt"
	"math/big"
	"net"
	"strings"

	"github.com/apparentlymart/go-cidr/cidr"
	ctycidr "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func networkFunctions() table {
	return table{
		"cidrcontains": onNetwork(cty.Bool, cidrContains, cty.String),
		"cidrhost":     onNetwork(cty.String, cidrHost, cty.Number),
		"cidrnetmask":  onNetwork(cty.String, cidrNetmask),
		"cidrsubnet":   onNetwork(cty.String, cidrSubnet, cty.Number, cty.Number),
		"cidrsubnets":  library(ctycidr.SubnetsFunc).by(cidrSubnets),
	}
}

// onNetwork makes a function whose first argument is a prefix in CIDR notation.
func onNetwork(
	result cty.Type, run func(*value.Context, *net.IPNet, []cty.Value) (cty.Value, error), more ...cty.Type,
) Function {
	return define(result, func(c *value.Context, args []cty.Value) (cty.Value, error) {
		_, network, err := net.ParseCIDR(withoutLeadingZeros(args[0].AsString()))
		if err != nil {
			return cty.NilVal, err
		}
		return run(c, network, args[1:])
	}, append([]cty.Type{cty.String}, more...)...)
}

// withoutLeadingZeros rewrites 010.0.0.1, which Terraform reads as decimal and Go refuses.
func withoutLeadingZeros(address string) string {
	octets := strings.Split(address, ".")
	for i, octet := range octets {
		for len(octet) > 1 && octet[0] == '0' && octet[1] >= '0' && octet[1] <= '9' {
			octet = octet[1:]
		}
		octets[i] = octet
	}
	return strings.Join(octets, ".")
}

func wholeNumber(v cty.Value) (*big.Int, error) {
	number, accuracy := v.AsBigFloat().Int(nil)
	if accuracy != big.Exact {
		return nil, errors.New("the number must be whole")
	}
	return number, nil
}

func cidrHost(_ *value.Context, network *net.IPNet, args []cty.Value) (cty.Value, error) {
	number, err := wholeNumber(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), err
}

func cidrNetmask(_ *value.Context, network *net.IPNet, _ []cty.Value) (cty.Value, error) {
	if network.IP.To4() == nil {
		return cty.NilVal, errors.New("only an IPv4 prefix has a netmask")
	}
	return cty.StringVal(net.IP(network.Mask).String()), nil
}

func cidrSubnet(c *value.Context, network *net.IPNet, args []cty.Value) (cty.Value, error) {
	bits, bitsErr := wholeNumber(args[0])
	number, numberErr := wholeNumber(args[1])
	if bitsErr != nil || numberErr != nil || bits.BitLen() > 16 {
		return cty.NilVal, errors.New("the new bits and the network number must be whole numbers that fit the address")
	}
	if number.Sign() < 0 {
		return unsupported(c, "cidrsubnet(): the network number must not be negative")
	}
	subnet, err := cidr.SubnetBig(network, int(bits.Int64()), number)
	return cty.StringVal(subnet.String()), err
}

func cidrSubnets(_ *value.Context, args []cty.Value) (cty.Value, error) {
	return ctycidr.Subnets(cty.StringVal(withoutLeadingZeros(args[0].AsString())), args[1:]...)
}

func cidrContains(_ *value.Context, network *net.IPNet, args []cty.Value) (cty.Value, error) {
	inner := withoutLeadingZeros(args[0].AsString())
	first := net.ParseIP(inner)
	last := first
	if first == nil {
		_, prefix, err := net.ParseCIDR(inner)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%q is neither an address nor a prefix", inner)
		}
		first, last = cidr.AddressRange(prefix)
	}
	if (first.To4() == nil) != (network.IP.To4() == nil) {
		return cty.NilVal, errors.New("IPv4 and IPv6 cannot be compared")
	}
	return cty.BoolVal(network.Contains(first) && network.Contains(last)), nil
}
