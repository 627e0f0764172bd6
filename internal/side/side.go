// Package side names the two datasets of a comparison, for the planner and for the templates.
package side

// Side is "left" or "right".
type Side string

// The sides.
const (
	Left  Side = "left"
	Right Side = "right"
)

// Age is "old" for the left side and "new" for the right.
func (s Side) Age() string {
	if s == Left {
		return "old"
	}
	return "new"
}
