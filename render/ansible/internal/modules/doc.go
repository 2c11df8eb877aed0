// Package modules stands in for Ansible's modules. Each that is followed is a file with a function, and a row in the
// table of [Run]. The function sees one [task.Run] and the [World]: the steps so far, the disk and the inventory.
//
// Some are followed only where all that they do is understood, such as command and lineinfile.
//
// Any other module is not run, and is taken to succeed. If it would change a cluster, it is a step that is not
// rendered. If it would change a file, that file is unknown from then on.
//
// Failures unwind as in package py.
package modules
