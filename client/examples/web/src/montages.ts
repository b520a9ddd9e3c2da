// Throng says which montage plays and how far it has come. What that looks like is the game's to draw.
import type { Actor, Client } from "throng";

/** In radians: the sword arm's lift, the body's twist, and its lean forward. */
export interface Action {
  arm: number;
  twist: number;
  lean: number;
}

export const AT_REST: Action = { arm: 0, twist: 0, lean: 0 };

// Each list is spread evenly over the montage's length.
const KEYS: Record<string, Partial<Record<keyof Action, number[]>>> = {
  Slash: { arm: [0, 2, 2.2, 0.4, 0.3, 0], twist: [0, -0.8, -1, 0.9, 0.5, 0] },
  Backslash: { arm: [0.3, 1.8, 0.6, 0.3, 0], twist: [0.5, 1, -0.9, -0.5, 0] },
  Whirl: { arm: [0, 1.2, 1.2, 1.2, 0], twist: [0, -0.6, 5.5, 6.28, 6.28] },
  Smash: { arm: [0, 2.6, 3.1, 0.2, 0.2, 0], lean: [0, -0.15, -0.25, 0.5, 0.3, 0] },
  Lunge: { arm: [0, -0.6, -0.6, -0.6, -0.6, 1.2, 0], lean: [0, -0.1, -0.1, -0.1, -0.1, 0.5, 0] },
  Dodge: { lean: [0, 1, 0.9, 0] },
  Block: { arm: [0, 1.7, 1.7, 1.7, 0], twist: [0, 0.6, 0.6, 0.6, 0] },
  Wave: { arm: [0, 2.9, 2.3, 3, 2.3, 2.9, 0] },
  Roar: { arm: [0, 3, 3, 0], lean: [0, -0.3, -0.3, 0.3] },
  Stagger: { lean: [0, -0.5, -0.3, 0] },
};

function sample(keys: number[] = [0], share: number): number {
  const place = Math.min(share, 1) * (keys.length - 1);
  return keys[Math.floor(place)] + (keys[Math.ceil(place)] - keys[Math.floor(place)]) * (place % 1);
}

export function actionOf({ actors, game }: Client, actor: Actor): Action {
  if (actors.attribute(actor, "Health") === 0) return { arm: 2.5, twist: 0, lean: -1.5 };
  const montage = actors.montage(actor);
  if (!montage || !Object.hasOwn(KEYS, montage.name)) return AT_REST;
  const share = montage.position / (game.montages.find(({ name }) => name === montage.name)?.length ?? 1);
  const { arm, twist, lean } = KEYS[montage.name];
  return { arm: sample(arm, share), twist: sample(twist, share), lean: sample(lean, share) };
}
