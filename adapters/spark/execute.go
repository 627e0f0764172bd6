package spark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// execute runs a plan and yields the server's responses. Leaving early interrupts it.
func (c *Conn) execute(ctx context.Context, plan object) iter.Seq2[proto.Message, error] {
	return func(yield func(proto.Message, error) bool) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go c.watch(ctx, cancel)

		operation, complete := uuid.NewString(), false
		defer func() {
			// What cannot be stopped or released now goes with the session.
			if !complete {
				_ = c.tidy("Interrupt", object{"interrupt_type": "INTERRUPT_TYPE_OPERATION_ID", "operation_id": operation})
			}
			_ = c.tidy("ReleaseExecute", object{"operation_id": operation, "release_all": object{}})
		}()
		for response, err := range c.responses(ctx, operation, plan) {
			if err != nil {
				yield(nil, c.explain(ctx, err))
				return
			}
			if !yield(response, nil) {
				return
			}
		}
		complete = true
	}
}

// responses follows an operation until the server says that its result is complete, so that a stream which is cut
// short never passes for a short result. A server ends each stream after two minutes, and is then asked for the rest.
func (c *Conn) responses(ctx context.Context, operation string, plan object) iter.Seq2[proto.Message, error] {
	return func(yield func(proto.Message, error) bool) {
		stream, err := c.stream(ctx, "ExecutePlan", object{
			"operation_id":    operation,
			"plan":            plan,
			"request_options": []object{{"reattach_options": object{"reattachable": true}}},

			"client_observed_server_side_session_id": c.serverSession,
		})
		resume := object{"operation_id": operation}
		for err == nil {
			response := newMessage("ExecutePlanResponse")
			switch err = stream.RecvMsg(response); {
			case errors.Is(err, io.EOF):
				stream, err = c.stream(ctx, "ReattachExecute", resume)
			case err != nil:
			case field(response, "result_complete").Message().IsValid():
				_ = stream.RecvMsg(response) // The server logs an error if its stream is not read to the end.
				return
			case !yield(response, nil):
				return
			default:
				resume["last_response_id"] = field(response, "response_id").String()
			}
		}
		yield(nil, err)
	}
}

func sqlPlan(statement string) object {
	return object{"root": object{"sql": object{"query": statement}}}
}

// watch gives up on a server that has stopped answering without closing the connection.
func (c *Conn) watch(ctx context.Context, giveUp context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.patience.heartbeat):
		}
		if _, _, err := c.ping(ctx); status.Code(err) == codes.DeadlineExceeded && ctx.Err() == nil {
			c.silent.Store(true)
			giveUp(fmt.Errorf("the Spark server at %s stopped answering; check it, and run again", c.address))
		}
	}
}
