using System;

namespace Throng.Tests
{
    /// <summary>The scenario, in C#. It prints transcript.txt.</summary>
    internal static class Scenario
    {
        public static void Until(this Client client, Func<bool> condition)
        {
            while (!condition())
            {
                if (client.State == ClientState.Disconnected) throw new InvalidOperationException("disconnected");
                client.Wait(TimeSpan.FromMilliseconds(4));
                client.Update();
            }
        }

        private static string Show(Vector at) => $"{at.X:F1} {at.Y:F1} {at.Z:F1}";

        public static void Play(string server)
        {
            using var client = new Client(server);
            (Actors actors, Pawn pawn) = (client.Actors, client.Pawn);
            int said = 0;
            void Say(string line)
            {
                Console.WriteLine(line);
                ++said;
            }
            void Hear(int lines)
            {
                int goal = said + lines;
                client.Until(() => said >= goal);
            }

            client.Until(() => client.State == ClientState.Ready);
            ActorId self = pawn.Id;
            Vector Position() => actors.Find(self)!.Value.Pose.Position;
            ReadOnlySpan<ActorView> views = actors.Read();
            Say($"joined {client.Game["name"].Text} as {actors.TypeOf(actors.Find(self)!.Value)}, with {views.Length} actors");
            Pose statue = views[views[0].IsOwned ? 1 : 0].Pose;
            Say($"statue at {Show(statue.Position)}, facing {statue.Yaw:F0}");
            Say($"coins {actors.Property(self, "Coins").Int}, nerve {actors.Attribute(self, "Nerve")}");

            client.PropertyChanged += change => { if (change.Name == "Name") Say($"named {change.Value.Text}"); };
            actors.SetProperty(self, "Name", "Éowyn ✓");
            Hear(1);
            client.Called += call => Say($"answered \"{call.Value[0].Text}\", {Show(call.Value[1].Vector)}, " +
                $"weight {call.Value[2][0]["Weight"].Number}, {(call.Value[2][0]["Rare"].Bool ? "rare" : "common")}");
            actors.Call(self, "Report", self, new Vector(1.5, -2, 3), Value.List(Value.Record(("Weight", 0.25), ("Rare", true))));
            Hear(1);

            var target = new Target(locations: new[] { new Vector(2, 3, 0) });
            client.AbilityStarted += start => Say($"montage {actors.Montage(self)?.Name}, aimed at {Show(start.Target.Locations[0])}");
            client.AbilityJudged += verdict => Say($"judged {verdict.Detail}");
            pawn.Execute("Salute", target);
            Hear(2);
            Say($"refused {pawn.Execute("Salute", target).Refusal}");
            pawn.Request("Salute", target);
            Hear(1);
            actors.Call(self, "Bribe");

            Hit? wall = client.Terrain.Raycast(new Vector(1, 0, 2), new Vector(1, 20, 2));
            Say($"wall at {wall?.Distance:F1}, {client.Terrain.MapTriangles("Yard").Length / 3} triangles");
            pawn.SetInput(0, 1, 90);
            client.Until(() => Position().Y >= 7.64);
            pawn.SetInput(0, 0, 90);
            double end = client.Time + 0.5;
            client.Until(() => client.Time >= end);
            Say($"stopped at {Show(Position())}, after {client.Stats["corrections"].Int} corrections");

            client.Reconnecting += _ => Say("reconnecting");
            client.Resumed += _ => Say($"resumed with {(pawn.Id == self ? "the same" : "another")} pawn, coins {actors.Property(self, "Coins").Int}");
            client.Disconnected += end => Say(end.Detail);
            Say("cut the line");
            Hear(2);
            client.Leave();
            Hear(1);
        }
    }
}
