package pyyaml

import "github.com/kubeplain/kubeplain/render/internal/jinja/py"

// NodeSteps is replaced by nothing. This file goes with its last caller.
const NodeSteps = 1

// Charge is replaced by nothing.
func Charge(r *py.Runtime, _ string) { r.Budget().Step() }
