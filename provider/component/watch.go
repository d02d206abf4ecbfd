package component

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// watcher is a stack transform that changes nothing. It is the only way to learn what the components around a Chart depend on.
type watcher struct {
	rpc.UnimplementedCallbacksServer
	tree           journal.Tree
	project, stack string
	// token keeps other users of the machine from making up registrations.
	token string
}

// watch has the engine show every later registration to this process, unless another of the run sees them already.
func watch(ctx context.Context, m *monitor, request *rpc.ConstructRequest) error {
	if !m.run.Config.WatchComponents || m.run.Journal.Tree().IsWatched() {
		return nil
	}
	const advice = "to do without the dependencies of components, set the provider's watchComponents to false"
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("listening for the program's registrations: %w; %s", err, advice)
	}
	w := &watcher{tree: m.run.Journal.Tree(), project: request.GetProject(), stack: request.GetStack(), token: rand.Text()}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	rpc.RegisterCallbacksServer(server, w)
	// The engine fails any registration that gets no answer, so it serves until the process ends.
	go func() { _ = server.Serve(listener) }()
	if _, err := m.RegisterStackTransform(ctx, &rpc.Callback{Target: listener.Addr().String(), Token: w.token, AcceptsByteString: true}); err != nil {
		return fmt.Errorf("asking for the program's registrations: %w; %s", err, advice)
	}
	m.run.Journal.Tree().Watching()
	return nil
}

// Invoke notes a registration. An empty response leaves it as it is.
func (w *watcher) Invoke(_ context.Context, call *rpc.CallbackInvokeRequest) (*rpc.CallbackInvokeResponse, error) {
	var registration rpc.TransformRequest
	if call.GetToken() == w.token && proto.Unmarshal(withoutProperties(call.GetRequest()), &registration) == nil &&
		registration.GetType() != spec.Release && registration.GetType() != probeType {
		parent := urn.AsParent(registration.GetParent())
		name := resource.CreateURN(registration.GetName(), registration.GetType(), parent, w.project, w.stack)
		w.tree.Register(journal.Relative{ID: string(name), Parent: string(parent), DependsOn: registration.GetOptions().GetDependsOn()})
	}
	return &rpc.CallbackInvokeResponse{}, nil
}

// withoutProperties cuts the inputs out of an encoded registration. They are none of our business, and most of its size.
func withoutProperties(encoded []byte) (rest []byte) {
	properties := new(rpc.TransformRequest).ProtoReflect().Descriptor().Fields().ByName("properties").Number()
	for len(encoded) > 0 {
		number, _, size := protowire.ConsumeField(encoded)
		if size < 0 {
			return nil
		}
		if number != properties {
			rest = append(rest, encoded[:size]...)
		}
		encoded = encoded[size:]
	}
	return rest
}
