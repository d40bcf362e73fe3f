package transcript

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what JavaScript writes: lone surrogates and repeated names.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Record is the part of any transcript record that bears on checkpoints.
type Record struct {
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	UUID       string `json:"uuid"`
	Parent     string `json:"parentUuid"`
	Sidechain  bool   `json:"isSidechain"`
	Agent      string `json:"agentId"`
	Timestamp  string `json:"timestamp"`
	Cwd        string `json:"cwd"`
	MovedTo    string `json:"relocatedCwd"`
	Session    string `json:"sessionId"`
	Version    string `json:"version"`
	Entrypoint string `json:"entrypoint"`

	Message        Loose[Message]    `json:"message"`
	PromptID       string            `json:"promptId"`
	PermissionMode string            `json:"permissionMode"`
	Source         string            `json:"promptSource"`
	Meta           bool              `json:"isMeta"`
	Summary        bool              `json:"isCompactSummary"`
	Origin         Loose[Origin]     `json:"origin"`
	Attachment     Loose[Attachment] `json:"attachment"`

	LogicalParent string           `json:"logicalParentUuid"`
	Compaction    Loose[Compacted] `json:"compactMetadata"`
	Summarized    Loose[struct {
		Direction string `json:"direction"`
	}] `json:"summarizeMetadata"`

	Snapshot Loose[struct {
		ID string `json:"messageId"`
	}] `json:"snapshot"`
	DeltaOf   string        `json:"snapshotMessageId"`
	DeltaCall string        `json:"messageId"` // the message that asked for the edit
	DeltaPath string        `json:"trackingPath"`
	Backup    Loose[Backup] `json:"backup"`
}

// Time is when the record was made, or zero.
func (r *Record) Time() time.Time { return parseTime(r.Timestamp) }

// longestName is 0 for no record.
func (r *Record) longestName() (longest int) {
	if r == nil {
		return 0
	}
	attached, backup := r.Attachment.Value, r.Backup.Value
	for _, name := range []string{
		r.Subtype, r.UUID, r.Parent, r.Timestamp, r.Session, r.Version, r.Entrypoint, r.PromptID, r.PermissionMode, r.Source,
		r.Origin.Value.Kind, attached.Source, attached.Mode, r.LogicalParent, r.DeltaOf, r.DeltaCall, r.DeltaPath, backup.Name, backup.RealParent,
	} {
		longest = max(longest, len(name))
	}
	return longest
}

func parseTime(timestamp string) time.Time {
	parsed, _ := time.Parse(time.RFC3339Nano, timestamp)
	return parsed
}

// Loose is a field that is left zero when it has another shape than expected,
// so that one odd field does not cost its record.
type Loose[T any] struct{ Value T }

// UnmarshalJSON implements json.Unmarshaler.
func (l *Loose[T]) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &l.Value, lenient) != nil {
		*l = Loose[T]{}
	}
	return nil
}

// Message is what the user or the model said.
type Message struct {
	Content Blocks `json:"content"`
}

// Blocks is a message's content. A bare string is one block of text.
type Blocks []Block

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *Blocks) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*[]Block)(b))
	}
	*b = Blocks{{Type: "text"}}
	return json.UnmarshalDecode(decoder, &(*b)[0].Text)
}

// Text joins the blocks of text.
func (b Blocks) Text() string {
	var texts []string
	for _, block := range b {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Block is some text, a tool call, or a tool's result.
type Block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	ID   string `json:"id"`
	Tool string `json:"name"`

	ResultOf string `json:"tool_use_id"`
	Failed   bool   `json:"is_error"`
}

// Origin says who wrote a user record.
type Origin struct {
	Kind string `json:"kind"`
}

// Attachment is context added between messages, such as a mid-turn message.
type Attachment struct {
	Type   string `json:"type"`
	Prompt Blocks `json:"prompt"`
	Source string `json:"source_uuid"`
	Mode   string `json:"commandMode"`
}

// Compacted says which messages outlived a compaction.
type Compacted struct {
	Messages struct {
		UUIDs []string `json:"uuids"`
	} `json:"preservedMessages"`
	Segment struct {
		Head string `json:"headUuid"`
		Tail string `json:"tailUuid"`
	} `json:"preservedSegment"`
}

// Backup is a checkpoint's entry for one path.
type Backup struct {
	Name       string `json:"backupFileName"`
	Version    int    `json:"version"`
	Time       string `json:"backupTime"`
	RealParent string `json:"realParentDir"`
	Failed     bool   `json:"backupFailed"`
}
