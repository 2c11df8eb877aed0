// Package render holds what every renderer shares: the [Document] it yields with a [LineMap] back to the
// source, the [Diagnostic] and [Unknown] it reports, the confined [Files] it reads and the [Budget] it draws on.
//
// The renderers live in the ansible and terraform packages below this one. They yield text; reading that text
// as Kubernetes objects is left to package converter, which is the entry point for most programs.
package render
