package live

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// model stands in for the Messages API. Each request that offers tools waits
// until the test takes it from asked, and answers it.
type model struct {
	*httptest.Server
	asked chan chan<- *toolCall
}

// toolCall is an answer that uses a tool. A nil one ends the turn.
type toolCall struct {
	Name  string
	Input toolInput
}

type toolInput struct {
	Path        string  `json:"file_path,omitempty"`
	Content     *string `json:"content,omitzero"`
	Command     string  `json:"command,omitempty"`
	Description string  `json:"description,omitempty"`
	Prompt      string  `json:"prompt,omitempty"`
	Agent       string  `json:"subagent_type,omitempty"`
	Background  *bool   `json:"run_in_background,omitzero"`
	Skill       string  `json:"skill,omitempty"`
	Name        string  `json:"name,omitempty"`
}

func newModel() *model {
	m := &model{asked: make(chan chan<- *toolCall)}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) Close() {
	m.CloseClientConnections()
	m.Server.Close()
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string           `json:"model"`
		Tools []jsontext.Value `json:"tools"`
	}
	if json.UnmarshalRead(r.Body, &request, jsontext.AllowInvalidUTF8(true)) != nil || !strings.HasSuffix(r.URL.Path, "/messages") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"input_tokens":1}`)
		return
	}
	answer := make(chan *toolCall, 1)
	if len(request.Tools) == 0 {
		answer <- nil
	} else {
		select {
		case m.asked <- answer:
		case <-r.Context().Done():
		}
	}
	select {
	case call := <-answer:
		stream(w, request.Model, call)
	case <-r.Context().Done():
	}
}

func stream(w http.ResponseWriter, modelName string, call *toolCall) {
	block, delta, reason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if call != nil {
		input, _ := json.Marshal(call.Input)
		quoted, _ := json.Marshal(string(input))
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), call.Name)
		delta, reason = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quoted), "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields) }
	event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, rand.Text(), modelName))
	event("content_block_start", `,"index":0,"content_block":`+block)
	event("content_block_delta", `,"index":0,"delta":`+delta)
	event("content_block_stop", `,"index":0`)
	event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, reason))
	event("message_stop", "")
}
