// Package describe builds the arguments by which two steps that are not rendered are compared.
//
// A [Description] has each value that is known. For one that is not, it has the source text, the variables that the
// text names, and the [Origin] of each of those that an earlier task left unknown. Whatever could change the step's
// effect changes its description. Where the checkout lies does not.
package describe
