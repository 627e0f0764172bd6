// Package lakediff compares two datasets down to the cell.
package lakediff
