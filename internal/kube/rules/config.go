package rules

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/kubeplain/kubeplain/internal/kube/field"
	"github.com/kubeplain/kubeplain/internal/kube/quantity"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

const maxDataBytes = 1 << 20

func configRules() table {
	const limitable = "cpu memory ephemeral-storage"
	const countable = limitable +
		" storage requests.cpu requests.memory requests.ephemeral-storage requests.storage limits.cpu limits.memory " +
		"limits.ephemeral-storage pods services services.nodeports services.loadbalancers replicationcontrollers " +
		"resourcequotas " +
		"secrets configmaps persistentvolumeclaims"
	const amounts = "min max default defaultRequest maxLimitRequestRatio"
	scope := oneOf(
		"Terminating NotTerminating BestEffort NotBestEffort PriorityClass CrossNamespacePodAffinity " +
			"VolumeAttributesClass",
	)
	return table{
		"ConfigMap": {
			at("data binaryData", keys(configKey)),
			dataSize("data", "binaryData"),
			func(p *place) {
				text := p.node.Get("data").Finder()
				at("binaryData{}", func(entry *place) {
					if text(entry.key) != nil {
						entry.refuse(duplicateItem, "is also a key of data")
					}
				})(p)
			},
		},
		"Secret": {
			at("data stringData", keys(configKey)),
			dataSize("stringData", "data"),
			when(field.Is("type", "kubernetes.io/tls"), requiresKey("tls.crt"), requiresKey("tls.key")),
			when(field.Is("type", "kubernetes.io/basic-auth"), requiresKey("username", "password")),
			when(
				field.Is("type", "kubernetes.io/ssh-auth"),
				requiresKey("ssh-privatekey"),
				inData("ssh-privatekey", notEmpty),
			),
			when(
				field.Is("type", "kubernetes.io/dockercfg"),
				requiresKey(".dockercfg"),
				inData(".dockercfg", encodedJSON),
			),
			when(
				field.Is("type", "kubernetes.io/dockerconfigjson"),
				requiresKey(".dockerconfigjson"),
				inData(".dockerconfigjson", encodedJSON),
			),
			when(field.Is("type", "kubernetes.io/service-account-token"), func(p *place) {
				const account = "kubernetes.io/service-account.name"
				if annotations := p.get("metadata.annotations"); field.IsBlank(annotations.node.Get(account)) {
					annotations.entry(account, nil).refuse(requiredField, "is required")
				}
			}),
		},
		"NamespaceSpec": {at("finalizers[]", qualifiedName, finalizerName)},
		"ResourceQuotaSpec": {
			at("hard", keys(resourceName(countable)), at("{}", notNegative, countsAreWhole)),
			at("scopes[]", scope),
			scopesAgree(),
		},
		"ScopedResourceSelectorRequirement": {
			needs("scopeName", scope),
			needs("operator", oneOf("In NotIn Exists DoesNotExist")),
			valuesFitOperator(),
			when(
				field.Is("scopeName", "Terminating", "NotTerminating", "BestEffort", "NotBestEffort",
					"CrossNamespacePodAffinity"),
				at("operator", oneOf("Exists")),
			),
		},
		"LimitRangeSpec": {unique("limits[]", "type")},
		"LimitRangeItem": {
			needs("type", func(p *place) {
				if !strings.Contains(p.node.Text, "/") {
					oneOf("Container Pod PersistentVolumeClaim")(p)
				}
			}),
			when(field.Is("type", "Container", "Pod"), at(amounts, keys(resourceName(limitable)))),
			when(field.Is("type", "Pod"), forbidden("default defaultRequest", "for the type Pod")),
			when(
				field.Is("type", "PersistentVolumeClaim"),
				when(field.Not(field.HasPlaceholder), atLeastOne("min.storage max.storage")),
			),
			entriesNotAbove("min", "max"),
			entriesNotAbove("min", "defaultRequest"),
			entriesNotAbove("min", "default"),
			entriesNotAbove("default", "max"),
			entriesNotAbove("defaultRequest", "default"),
			at("maxLimitRequestRatio{}", atLeastOneQuantity),
		},
		"coordination.LeaseSpec": {at("leaseDurationSeconds", atLeast(1)), at("leaseTransitions", atLeast(0))},
	}
}

func countsAreWhole(p *place) {
	isCount := !strings.ContainsAny(p.key, "./-") && p.key != "cpu" && p.key != "memory" && p.key != "storage" ||
		strings.HasPrefix(p.key, "count/")
	if amount, ok := quantity.Parse(p.node.Text); ok && isCount && !quantity.IsWhole(amount) {
		p.mustBe(invalidQuantity, "a whole number")
	}
}

func atLeastOneQuantity(p *place) {
	if amount, ok := quantity.Parse(p.node.Text); ok && amount.CmpInt64(1) < 0 {
		p.mustBe(invalidQuantity, "at least 1")
	}
}

func scopesAgree() check {
	return at("scopes", func(p *place) {
		has := map[string]bool{}
		at("[]", func(scope *place) { has[scope.node.Text] = true })(p)
		if has["Terminating"] && has["NotTerminating"] || has["BestEffort"] && has["NotBestEffort"] {
			p.refuse(conflictingFields, "has a scope and its opposite")
		}
	})
}

// dataSize limits the values of a map of texts and one of base64 together.
func dataSize(plain, encoded string) check {
	return func(p *place) {
		size := bytesOf(p.node.Get(plain), false)
		for _, entry := range p.node.Get(encoded).Entries() {
			size += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(entry.Value.Text, "=")))
		}
		if size > maxDataBytes {
			p.get("data").refuse(outOfRange, "has %d bytes, but may have at most %d", size, maxDataBytes)
		}
	}
}

// requiresKey needs one of the keys in a Secret.
func requiresKey(names ...string) check {
	return func(p *place) {
		for _, data := range [...]*manifest.Node{p.node.Get("data"), p.node.Get("stringData")} {
			for _, name := range names {
				if data.Get(name) != nil || field.HasPlaceholder(data) {
					return
				}
			}
		}
		p.get("data").refuse(requiredField, "needs the key %s in a Secret of type %s", either(names),
			unquoted(p.node.Get("type")))
	}
}

func inData(name string, c check) check { return at("data", atKey(name, c)) }

func encodedJSON(p *place) {
	text, _ := base64.StdEncoding.DecodeString(p.node.Text) // decoding has checked it
	var object map[string]json.RawMessage
	if json.Unmarshal(text, &object) != nil && !field.HasPlaceholder(manifest.NewString(string(text))) {
		p.refuse(invalidValue, "does not hold a JSON object")
	}
}
