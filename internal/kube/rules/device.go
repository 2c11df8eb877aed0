package rules

func deviceRules() table {
	const r = "resource."
	return table{
		r + "DeviceClaim": {at("requests constraints config", atMost(32)), unique("requests[]", "name")},
		r + "DeviceRequest": {
			needs("name", dnsLabel),
			exactlyOne("exactly firstAvailable"),
			unique("firstAvailable[]", "name"),
		},
		r + "ExactDeviceRequest " + r + "DeviceSubRequest": {
			needs("deviceClassName", subdomain),
			at("allocationMode", oneOf("ExactCount All")),
			at("count", atLeast(1)),
			onlyWhen("count", "allocationMode", "ExactCount"),
		},
		r + "DeviceSubRequest":          {needs("name", dnsLabel)},
		r + "DeviceSelector":            {required("cel.expression")},
		r + "DeviceConstraint":          {atLeastOne("matchAttribute distinctAttribute"), unique("requests[]")},
		r + "OpaqueDeviceConfiguration": {needs("driver", driverName), required("parameters")},
		r + "ResourceSliceSpec": {
			needs("driver", driverName),
			required("pool.name"),
			needs("pool.resourceSliceCount", atLeast(1)),
			unique("devices[]", "name"),
		},
		r + "Device": {needs("name", dnsLabel)},

		r + "DeviceClaimConfiguration " + r + "DeviceClassConfiguration": {required("opaque")},
	}
}
