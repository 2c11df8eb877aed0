// Package render has the types that the signatures of package converter name: a [Diagnostic] with its [Range], and
// the variables that a source is given or lacks. It imports no other package of the project.
//
// The renderers in the folders below it are not part of the Go API. Programs call package converter.
package render
