// Package peers times kubeplain beside the tools whose jobs it does. It has only tests, which "make bench" runs on
// Linux.
package peers
