package typed

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The keys of the tables in this package are the ends of paths. See [byPath].

// renamed has the fields whose names do not follow from those of their arguments. An empty name is never sent.
var renamed = map[string]string{
	"azure_disk.data_disk_uri":          "diskURI",
	"daemon_set.spec.strategy":          "updateStrategy",
	"glusterfs.endpoints_name":          "endpoints",
	"rbd.ceph_monitors":                 "monitors",
	"rbd.rados_user":                    "user",
	"rbd.rbd_image":                     "image",
	"rbd.rbd_pool":                      "pool",
	"secret.binary_data":                "data",
	"secret.binary_data_wo":             "data",
	"secret.data":                       "stringData",
	"secret.data_wo":                    "stringData",
	"storage_class.storage_provisioner": "provisioner",

	// The provider takes these and then forgets them.
	"endpoint_slice.port.protocol": "",
	"validations.reason":           "",
	"volume.ceph_fs":               "",
}

// wrappers are blocks whose arguments belong to the struct around them.
var wrappers = map[string]bool{
	"object_selector.label_selector": true,
	"persistent_volume_source":       true,
}

// sendsZero has the exceptions to this rule: where Kubernetes tells zero from absent, the provider sends 0 and false,
// but not empty text.
var sendsZero = map[string]bool{
	"azure_disk.fs_type":             true,
	"dns_config.option.value":        true,
	"gmsa_credential_spec":           true,
	"gmsa_credential_spec_name":      true,
	"grpc.service":                   true,
	"max_surge":                      true,
	"rolling_update.max_unavailable": true,
	"run_as_username":                true,
	"select_policy":                  true,
	"volume.csi.fs_type":             true,
	"webhook.side_effects":           true,

	"endpoint_slice.port.app_protocol": true,

	"active_deadline_seconds":           false,
	"average_utilization":               false,
	"end_port":                          false,
	"min_domains":                       false,
	"min_replicas":                      false,
	"secret.immutable":                  false,
	"starting_deadline_seconds":         false,
	"target_cpu_utilization_percentage": false,
}

// fieldOf returns the field that an argument is sent in, or nil.
func fieldOf(a *Argument, target *schema.Type) *schema.Field {
	name := byPathOr(renamed, a.path, camelCase(a.Name))
	switch {
	case name == "":
		return nil
	case target == nil:
		return guessedField(name)
	}
	for _, spelling := range []string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"} {
		for known := range target.FieldNames() {
			if strings.EqualFold(known, spelling) {
				return target.Field(known)
			}
		}
	}
	return nil
}

// guessedField stands for a field of a kind that the arguments name, as those of a patch do.
func guessedField(name string) *schema.Field {
	return &schema.Field{Name: name, Type: &schema.Type{Shape: schema.Any}}
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// sendsZeroByType is the rule for the arguments that have no row in [sendsZero].
func (a *Argument) sendsZeroByType() bool {
	return a.item != cty.String && (a.field != nil && a.field.Pointer || a.Required)
}

// adjustments finish the structs of which one field depends on another. They get the struct, and its type.
var adjustments = map[string]func(*manifest.Node, *schema.Type){
	"certificate_signing_request.spec": adjustSigningRequest,
	"horizontal_pod_autoscaler.spec":   completeBehavior,
	"job.spec":                         dropIndexLimits,
	"job_template.spec":                dropIndexLimits,
	"seccomp_profile":                  onlyIf("type", "Localhost", "localhostProfile"),
	"service.spec":                     dropBalancerFields,
	"target":                           keepValueOfType,
}

var (
	dropIndexLimits    = onlyIf("completionMode", "Indexed", "backoffLimitPerIndex", "maxFailedIndexes")
	dropBalancerFields = onlyIf("type", "LoadBalancer", "loadBalancerClass", "allocateLoadBalancerNodePorts")
)

// onlyIf drops some fields unless another has a value.
func onlyIf(name, value string, fields ...string) func(*manifest.Node, *schema.Type) {
	return func(node *manifest.Node, _ *schema.Type) {
		deciding := node.Get(name)
		if deciding.Str() == value || isPlaceholder(deciding) {
			return
		}
		for _, field := range fields {
			node.Delete(field)
		}
	}
}

func keepValueOfType(target *manifest.Node, ty *schema.Type) {
	onlyIf("type", "Utilization", "averageUtilization")(target, ty)
	onlyIf("type", "AverageValue", "averageValue")(target, ty)
	onlyIf("type", "Value", "value")(target, ty)
	target.Fields = slices.DeleteFunc(target.Fields, func(f manifest.Field) bool { return f.Value.Text == "0" })
}

// adjustSigningRequest drops an expiration that is too short, and the signer of the beta version.
func adjustSigningRequest(spec *manifest.Node, ty *schema.Type) {
	const shortest = 600
	if strings.Contains(ty.Name, "v1beta1") {
		spec.Delete("signerName")
	}
	seconds, isNumber := spec.Get("expirationSeconds").Int()
	if isNumber && seconds < shortest {
		spec.Delete("expirationSeconds")
	}
}

// completeBehavior adds the empty structs that the provider sends, which the server then fills with its defaults.
func completeBehavior(spec *manifest.Node, ty *schema.Type) {
	behavior := spec.Get("behavior")
	if behavior == nil && ty.Field("behavior") != nil {
		spec.Set("behavior", manifest.NewMap().At(spec.Range()))
	}
	for _, direction := range []string{"scaleUp", "scaleDown"} {
		if len(behavior.Entries()) > 0 && behavior.Get(direction) == nil {
			behavior.Set(direction, manifest.NewMap().At(behavior.Range()))
		}
	}
}
