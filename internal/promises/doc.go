// Package promises holds only tests: of the exported API against its record, and of the direction of imports.
package promises
