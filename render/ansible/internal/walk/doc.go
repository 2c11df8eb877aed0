// Package walk goes through a playbook as ansible-playbook would, runs nothing, and yields the steps by which its
// tasks would change a cluster.
//
// A [Walker] is shared. Each play is first compiled into units, with its roles and imports in place, and the units
// are then taken for all its hosts in lockstep. This package decides which task runs where, and with which variables.
// What a task does is left to package modules, apart from includes and meta, which steer the walk.
//
// Failures unwind as in package py. One of a task is caught at that task; any other ends the walk.
package walk
