package stored

import "sync"

// requiredDefaults has the zero values and defaults that stay in the reduced form. The server does without them, but
// its OpenAPI schema calls them required, and kubectl holds the items of a List to that.
var requiredDefaults = sync.OnceValue(func() byType {
	return index(table{
		"HTTPHeader Sysctl":       {is("value", `""`)},
		"SleepAction":             {is("seconds", "0")},
		"PreferredSchedulingTerm": {is("preference", "{}")},
		"ISCSIVolumeSource ISCSIPersistentVolumeSource": {is("lun", "0")},
		"batch.PodFailurePolicyOnPodConditionsPattern":  {is("status", `"True"`)},
		"apiextensions.CustomResourceDefinitionVersion": {is("served", "false"), is("storage", "false")},

		"apps.ControllerRevision":                {is("revision", "0")},
		"batch.PodFailurePolicy":                 {is("rules", "[]")},
		"discovery.EndpointSlice":                {is("endpoints", "[]")},
		"rbac.RoleRef":                           {is("apiGroup", `"rbac.authorization.k8s.io"`)},
		"resource.ResourcePool":                  {is("generation", "0")},
		"scheduling.PriorityClass":               {is("value", "0")},
		"storage.CSIDriver resource.DeviceClass": {is("spec", "{}")},
		"storage.CSINode":                        {is("spec.drivers", "[]")},
		"storage.TokenRequest":                   {is("audience", `""`)},
	})
})
