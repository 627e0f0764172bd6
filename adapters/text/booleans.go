package text

import "strings"

// What spreadsheets write for booleans in their various languages. English comes first.
var (
	trueWords = []string{
		"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "sann", "sand", "tosi", "prawda",
		"pravda", "igaz", "истина",
	}
	falseWords = []string{
		"false", "falsch", "faux", "falso", "onwaar", "falskt", "usann", "falsk", "epätosi", "fałsz", "nepravda",
		"hamis", "ложь",
	}
)

func (p *profile) addBoolean(cell []byte) bool {
	if !isOneOf(cell, trueWords[:1]) && !isOneOf(cell, falseWords[:1]) {
		// The longer search is not worth its time in a column that has turned out to hold other text.
		if p.cells > 2*p.booleans+100 {
			return false
		}
		value := isOneOf(cell, trueWords)
		if !value && !isOneOf(cell, falseWords) {
			return false
		}
		if p.booleanWords == nil {
			p.booleanWords = map[string]bool{}
		}
		p.booleanWords[strings.ToLower(string(cell))] = value
	}
	p.booleans++
	return true
}
