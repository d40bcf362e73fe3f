package page

// data is what the script gets. A file is listed under many prompts, mostly in the
// same words, so each row and each text is there once, and goes by its place.
type data struct {
	Project string   `json:"project"`
	Chosen  int      `json:"chosen"`
	Banner  string   `json:"banner"`
	Footer  []string `json:"footer"`
	Prompts []prompt `json:"prompts"`
	Rows    []row    `json:"rows"`
	Texts   []string `json:"texts"`
}

type prompt struct {
	Number   int     `json:"number"`
	Text     string  `json:"text"`
	Answer   string  `json:"answer"`
	Next     step    `json:"next,omitzero"`
	Warnings []place `json:"warnings"`
	Groups   []group `json:"groups"`
	Notes    []place `json:"notes"`
}

type step struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// group is the files that a rewind treats alike.
type group struct {
	Tone tone `json:"tone"`
	// Verb is what the rewind does to them. The list of prompts counts files by it.
	Verb    string  `json:"verb"`
	Heading string  `json:"heading"`
	Rows    []place `json:"rows"`
	Step    step    `json:"step,omitzero"`
}

// tone is a class of page.css.
type tone string

const (
	bad   tone = "bad"
	warn  tone = "warn"
	plain tone = "plain"
	good  tone = "good"
)

type row struct {
	Path   place `json:"path"`
	Remark place `json:"remark"`
	Reason place `json:"reason"`
	Likely bool  `json:"likely,omitzero"`
	Diff   place `json:"diff"`
}

// place is an index in a table.
type place int32

// noText is the place of the empty text.
const noText place = 0

// table holds each of its items once.
type table[T comparable] struct {
	items  []T
	places map[T]place
}

func (t *table[T]) add(item T) place {
	at, ok := t.places[item]
	if !ok {
		if t.places == nil {
			t.places = map[T]place{}
		}
		at = place(len(t.items))
		t.places[item], t.items = at, append(t.items, item)
	}
	return at
}
