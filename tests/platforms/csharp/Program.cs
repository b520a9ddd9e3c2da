using System;

namespace Throng.Tests
{
    /// <summary>usage: Scenario scenario|garbage|misuse HOST:PORT. The last two want arena.</summary>
    internal static class Program
    {
        private static void Main(string[] arguments)
        {
            Action<string> run = arguments[0] switch { "scenario" => Scenario.Play, "garbage" => CountGarbage, _ => Misuse };
            run(arguments[1]);
        }

        private static void CountGarbage(string server)
        {
            using var client = new Client(server);
            client.Until(() => client.State == ClientState.Ready);
            long events = 0;
            long views = 0;
            ClientEventHandler count = happened => events += happened.Name != null ? 1 : 0;
            client.LevelChanged += count;
            client.AttributeChanged += count;
            client.PropertyChanged += count;
            client.MontageStarted += happened => events += happened.Montage!.Value.Name.Length > 0 ? 1 : 0;
            void PlayFrames(int frames)
            {
                for (int frame = 0; frame < frames; ++frame)
                {
                    client.Wait(TimeSpan.FromMilliseconds(16));
                    client.Update();
                    client.Pawn.SetInput(Math.Cos(frame / 30.0), Math.Sin(frame / 30.0), frame);
                    client.Pawn.Execute("Wave");
                    client.Pawn.Cooldown("Wave");
                    if (frame % 20 == 0) client.Actors.SetProperty(client.Pawn.Id, "Hat", frame % 16);
                    _ = client.Actors.Property(client.Pawn.Id, "Hat").Int + client.Actors.Attribute(client.Pawn.Id, "Health");
                    foreach (ref readonly ActorView view in client.Actors.Read()) views += client.Actors.TypeOf(view) == "Player" ? 1 : 0;
                }
            }

            PlayFrames(120);
            (events, views) = (0, 0);
            long before = GC.GetAllocatedBytesForCurrentThread();
            PlayFrames(240);
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Console.WriteLine($"{garbage} bytes, {events} events, {views / 240} players");
        }

        private static void Try(Action action)
        {
            try
            {
                action();
                Console.WriteLine("nothing thrown");
            }
            catch (Exception exception)
            {
                Console.WriteLine(exception is ThrongException own ? $"{own.Status}: {own.Message}" : exception.GetType().Name);
            }
        }

        private static void Misuse(string server)
        {
            Try(() => new Client("nowhere:0").Dispose());
            var client = new Client(server);
            bool hasOwnPlayer = false;
            client.Spawned += spawn => hasOwnPlayer |= spawn.Name == "Player";
            client.Spawned += _ => client.Update();
            Try(() => client.Until(() => false));
            while (client.State != ClientState.Ready) Swallow(client);
            Console.WriteLine(hasOwnPlayer);

            ValueView name = client.Actors.Property(client.Pawn.Id, "Name");
            Try(() => _ = name.Int);
            Try(() => client.Actors.SetProperty(client.Pawn.Id, "Hat", 99));
            Console.WriteLine(client.Actors.Property(new ActorId(12345), "Name").Kind);
            Swallow(client);
            Try(() => _ = name.Text);
            ValueView game = client.Game;
            client.Dispose();
            Try(() => _ = game["name"]);
            Try(client.Update);
        }

        private static void Swallow(Client client)
        {
            try
            {
                client.Update();
            }
            catch (InvalidOperationException) { }
        }
    }
}
