---@meta
-- Throng's Lua API, for the Lua language server. docs/lua-api.md is the reference.

---@alias Point Vector3|number[] A Vector, or a list of three numbers. Positions are in metres.

---Three numbers that never change. A rotation is one too.
---@class Vector3
---@field X number
---@field Y number
---@field Z number
---@field Yaw number The same as X.
---@field Pitch number The same as Y.
---@field Roll number The same as Z.
---@operator add(Point): Vector3
---@operator sub(Point): Vector3
---@operator mul(number): Vector3
---@operator div(number): Vector3
---@operator unm: Vector3
local Vector3 = {}

---@param x? number
---@param y? number
---@param z? number
---@return Vector3
function Vector(x, y, z) end

---@return number
function Vector3:Length() end

---@param other Point
---@return number
function Vector3:DistanceTo(other) end

---Of length 1, unless it is zero.
---@return Vector3
function Vector3:Normalized() end

---@param other Point
---@return number
function Vector3:Dot(other) end

---@param other Point
---@return Vector3
function Vector3:Cross(other) end

---@class Timer
local Timer = {}

function Timer:Cancel() end

---An actor, or one of its components. Its properties, components and RPCs are its fields. A script's table
---can be declared as a class that extends this one.
---@class Actor
---@field OnBeginPlay? fun(self: Actor)
---@field OnEndPlay? fun(self: Actor, reason: "destroyed"|"owner_left"|"map_unloaded")
---@field OnTick? fun(self: Actor, seconds: number)
---@field OnOwnerWrite? fun(self: Actor, property: string, old: any)
---@field OnAttributeChanged? fun(self: Actor, name: string, old: number, source: Actor?)
---@field OnTagChanged? fun(self: Actor, tag: string, present: boolean)
---@field OnMontageEvent? fun(self: Actor, name: string, montage: string)
---@field OnHit? fun(self: Actor, hit: Hit): (false|number)?
---@field OnImpact? fun(self: Actor, hit: RayHit, source: Actor?)
---@field OnEnter? fun(self: Actor, other: Actor)
---@field OnExit? fun(self: Actor, other: Actor)
---@field OnMoveEnd? fun(self: Actor, arrived: boolean)
---@field OnFall? fun(self: Actor)
---@field ChooseComponents? fun(self: table, values: table<string, any>): table<string, string>?
---@field [string] any
local Actor = {}

---False once it is destroyed.
---@return boolean
function Actor:IsValid() end

---The id that clients know it by.
---@return integer
function Actor:GetId() end

---The name of its type. A component gives its own.
---@return string
function Actor:GetType() end

---The actor that a component belongs to.
---@return Actor
function Actor:GetActor() end

---@return Client? owner Nil if the server owns it.
function Actor:GetOwner() end

---@return Vector3
function Actor:GetPosition() end

---A step along its way.
---@param position Point
function Actor:SetPosition(position) end

---A jump, which clients show at once.
---@param position Point
---@param yaw? number
function Actor:Teleport(position, yaw) end

---@return number degrees
function Actor:GetYaw() end

---@param degrees number
function Actor:SetYaw(degrees) end

---@return number degrees
function Actor:GetPitch() end

---@param degrees number
function Actor:SetPitch(degrees) end

---The level direction of its yaw.
---@return Vector3
function Actor:GetForward() end

function Actor:Destroy() end

---@return string
function Actor:GetGroup() end

---@param group string
function Actor:SetGroup(group) end

---Who gets its "Audience" calls and properties.
---@param name string? Nil is no one.
function Actor:SetAudience(name) end

---@return string?
function Actor:GetAudience() end

---For all viewers.
---@param priority integer? 0 is the highest, and nil is none.
function Actor:SetPriority(priority) end

---The timer ends with the actor.
---@param seconds number
---@param callback string|fun(self: Actor) A function, or the name of a method.
---@return Timer
function Actor:After(seconds, callback) end

---The timer ends with the actor.
---@param seconds number
---@param callback string|fun(self: Actor) A function, or the name of a method.
---@return Timer
function Actor:Every(seconds, callback) end

---A player, from its join to its leave. It can hold a script's own fields.
---@class Client
---@field [string] any
local Client = {}

---From 1, in the order of joining.
---@return integer
function Client:GetId() end

---False once it has left. A suspended client has not.
---@return boolean
function Client:IsConnected() end

---Whether it has lost its connection, and may yet resume.
---@return boolean
function Client:IsSuspended() end

---@param text? string For the player.
function Client:Kick(text) end

---@param actor Actor? One that it owns, or nil for no pawn.
function Client:Possess(actor) end

---@param name string
function Client:JoinAudience(name) end

---@param name string
function Client:LeaveAudience(name) end

---@return string[]
function Client:GetAudiences() end

---@return string? account Its token's `sub`, or nil if it is anonymous.
function Client:GetAccount() end

---@return table<string, any> claims All of its token's.
function Client:GetClaims() end

---@return Actor? pawn Nil if it has none.
function Client:GetPawn() end

---@param actor Actor
---@return boolean
function Client:Owns(actor) end

---Those that it owns.
---@return Actor[]
function Client:GetActors() end

---Without caps, the group goes back to what the client or the settings say.
---@param foreground? integer
---@param midground? integer
---@param group? string By default ProximityBased.
function Client:SetCaps(foreground, midground, group) end

---For this client's view.
---@param actor Actor
---@param priority integer? 0 is the highest, and nil is none.
function Client:SetPriority(actor, priority) end

---@param origin Actor|Point
function Client:PushOrigin(origin) end

---@param origin Actor|Point
function Client:RemoveOrigin(origin) end

---The `self` of the game's script. That script's table can be declared as a class that extends this one.
---@class Game
---@field OnStart? fun(self: Game)
---@field CanJoin? fun(self: Game, client: Client): boolean, string?
---@field ChoosePawn? fun(self: Game, client: Client): (string|false)?, PawnOptions?
---@field OnJoin? fun(self: Game, client: Client)
---@field OnSuspend? fun(self: Game, client: Client)
---@field OnResume? fun(self: Game, client: Client)
---@field OnLeave? fun(self: Game, client: Client, reason: string)
---@field OnTick? fun(self: Game, seconds: number)
---@field OnSettingChanged? fun(self: Game, name: string, old: any)
---@field OnMessage? fun(self: Game, name: string, body: any)
---@field OnShutdown? fun(self: Game)
---@field [string] any

---@class PawnOptions
---@field Position? Point
---@field Yaw? number
---@field Values? table<string, any> Properties by name. A component's are a table under its name.

---@class SpawnOptions: PawnOptions
---@field Owner? Client

---@class Filter
---@field Type? string
---@field Except? Actor
---@field Limit? integer

---@class NearestFilter
---@field Type? string
---@field Except? Actor
---@field Radius? number

Throng = {}

---The game's live settings, by name.
---@type table<string, any>
Throng.Settings = {}

---@param type string
---@param options? SpawnOptions
---@return Actor actor Nil only if its begin-play destroyed it.
function Throng.Spawn(type, options) end

---@param centre Point
---@param radius number
---@param filter? Filter
---@return Actor[] actors Nearest first.
function Throng.FindInRadius(centre, radius, filter) end

---@param tip Point
---@param direction Point
---@param half_angle number In degrees.
---@param range number
---@param filter? Filter
---@return Actor[] actors Nearest first.
function Throng.FindInCone(tip, direction, half_angle, range, filter) end

---@param centre Point
---@param filter? NearestFilter
---@return Actor?
function Throng.FindNearest(centre, filter) end

---@param type? string
---@return Actor[]
function Throng.GetActors(type) end

---In the order of joining.
---@return Client[]
function Throng.GetClients() end

---@param name string
---@return Actor[]
function Throng.LoadMap(name) end

---@param name string
function Throng.UnloadMap(name) end

---@param name string
---@return boolean
function Throng.IsMapLoaded(name) end

---@param seconds number
---@param callback fun()
---@return Timer
function Throng.After(seconds, callback) end

---@param seconds number Rounding to ticks does not add up. 0 is once a tick.
---@param callback fun()
---@return Timer
function Throng.Every(seconds, callback) end

---@return number seconds On the server's clock.
function Throng.GetTime() end

---@return Game
function Throng.GetGame() end

-- The studio's backend. docs/backend.md is its guide.

---@class RequestOptions
---@field Method? "GET"|"POST"|"PUT"|"PATCH"|"DELETE" A POST or a PATCH arrives at most once; the others are retried.
---@field Path? string|(string|number)[] Give a list if any segment comes from a player.
---@field Query? table<string, string|number|boolean>
---@field Body? any
---@field Order? string|number Requests with the same one go one after another.

---@class Reply
---@field Ok boolean
---@field Status? integer
---@field Body? any
---@field Error? "status"|"timeout"|"unreachable"|"too_large"|"bad_json"|"queue_full"

---@param service string
---@param options? RequestOptions
---@param callback? fun(reply: Reply)
function Throng.Request(service, options, callback) end

---@param service string
---@return boolean
function Throng.HasService(service) end

-- Abilities. docs/abilities.md is their guide.

---@alias AnyTarget Target|Actor|Point|nil A Vector is a location or a direction, as the ability's targeting has it.

---@class Target
---@field Actors (Actor|false)[]
---@field Locations Vector3[]
---@field Directions Vector3[]
local Target = {}

---@param index? integer
---@return Actor?
function Target:GetActor(index) end

---@param index? integer
---@return Vector3?
function Target:GetLocation(index) end

---@param index? integer
---@return Vector3?
function Target:GetDirection(index) end

---@return boolean
function Target:IsValid() end

---One use of an ability. It can wait only in its own ExecuteRemote.
---@class Execution
---@field Target Target
---@field Parameters table<string, any>
---@field [string] any
local Execution = {}

---@return number seconds
function Execution:GetRemainingSyncTime() end

---@return number seconds Negative before it.
function Execution:GetTimeSinceSyncTime() end

function Execution:WaitForSync() end

---@param seconds number
function Execution:WaitForDelay(seconds) end

---@param name string
function Execution:WaitForEvent(name) end

function Execution:WaitForRelease() end

---@return boolean
function Execution:IsActive() end

function Execution:Finish() end

function Execution:Cancel() end

---One ability of one actor: the `self` of an ability's script.
---@class Ability
---@field CanExecute? fun(self: Ability, target: Target, parameters: table<string, any>): boolean
---@field HandleExecute? fun(self: Ability, target: Target, parameters: table<string, any>)
---@field ExecuteRemote? fun(self: Ability, execution: Execution)
---@field OnEnd? fun(self: Ability, execution: Execution, ending: string)
---@field [string] any
local Ability = {}

---@return Actor
function Ability:GetOwner() end

---@return string
function Ability:GetName() end

---@return boolean
function Ability:IsOnClient() end

---@param target AnyTarget
---@param parameters? table<string, any>
---@return boolean accepted
---@return string? verdict
function Ability:ConfirmExecute(target, parameters) end

---@param name string
---@return integer? id
function Throng.FindAbility(name) end

---@param first AnyTarget
---@param second AnyTarget
---@return AnyTarget
function Throng.FirstValid(first, second) end

---@param ability string|integer
---@param source? string
function Actor:GrantAbility(ability, source) end

---@param ability string|integer
---@param source? string
function Actor:RemoveAbility(ability, source) end

---@param ability string|integer
---@return boolean
function Actor:HasAbility(ability) end

---@param name string
---@param target AnyTarget
---@param parameters? table<string, any>
---@return boolean accepted
---@return string? verdict
function Actor:ExecuteAbility(name, target, parameters) end

---@param id integer
---@param target AnyTarget
---@param parameters? table<string, any>
---@return boolean accepted
---@return string? verdict
function Actor:ExecuteAbilityById(id, target, parameters) end

---@param ability? string|integer Without one, all.
function Actor:CancelAbility(ability) end

---@param name string
function Actor:SendEvent(name) end

---@param ability string|integer
---@return number seconds
function Actor:GetCooldownLeft(ability) end

---@param name string
---@return number?
function Actor:GetAttribute(name) end

---@param name string
---@return number?
function Actor:GetAttributeBase(name) end

---@param name string
---@param value number
---@param source? Actor For OnAttributeChanged.
function Actor:SetAttributeBase(name, value, source) end

---@param name string
---@param options? { Source?: Actor, Scale?: number }
---@return boolean applied
function Actor:ApplyEffect(name, options) end

---@param name string
function Actor:RemoveEffect(name) end

---@param name string
---@return integer
function Actor:GetStacks(name) end

---@param name string
---@return boolean
function Actor:HasTag(name) end

---@param name string
---@param slot? integer By default the first empty one.
---@return integer|false slot
function Actor:GiveItem(name, slot) end

---@param slot integer
function Actor:RemoveItem(slot) end

---@param slot integer
---@return string?
function Actor:GetItem(slot) end

---@param slot integer 0 empties the hands.
function Actor:Equip(slot) end

---@return integer slot
function Actor:GetEquipped() end

---@param ability string|integer
function Actor:ReleaseAbility(ability) end

-- Movement. docs/movement.md is its guide.

---@param velocity Point
function Actor:AddImpulse(velocity) end

---Until the next call. A length of 1 is its run speed.
---@param direction Point
function Actor:SetMoveInput(direction) end

function Actor:Jump() end

---@return boolean
function Actor:IsGrounded() end

---@class AttachOptions
---@field Offset? Point Forward, left and up from the parent.
---@field Yaw? number From the parent's.
---@field FacesOwnWay? boolean

---@param parent Actor
---@param options? AttachOptions
function Actor:AttachTo(parent, options) end

function Actor:Detach() end

---@return Actor?
function Actor:GetParent() end

---@return Actor[]
function Actor:GetChildren() end

-- Levels. docs/levels.md is their guide.

---Of the highest surface at or below the point, or else of the ground. Nil if there is neither.
---@param point Point
---@return number?
function Throng.GetFloorHeight(point) end

---Where a pawn of the type would appear, and its yaw.
---@param type? string
---@return Vector3, number
function Throng.FindSpawn(type) end

---@class RayHit
---@field Position Vector3 Of a sphere's middle.
---@field Normal Vector3
---@field Distance number
---@field Actor Actor?

---@param from Point
---@param to Point
---@param options? { Radius: number?, Except: (Actor|Actor[])?, Actors: boolean?, AsSeenBy: Client? }
---@return RayHit?
function Throng.Raycast(from, to, options) end

---The corners of the way, with both ends.
---@param from Point
---@param to Point
---@param options? { Type: string? }
---@return Vector3[]?
function Throng.FindPath(from, to, options) end

---OnMoveEnd follows.
---@param goal Point|Actor
---@param options? { Within: number?, Speed: number? }
function Actor:MoveTo(goal, options) end

---For an actor with a Collider. OnMoveEnd follows, unless it loops.
---@param path { Position: Point?, Yaw: number?, Seconds: number }[]
---@param options? { Loop: boolean? }
function Actor:MoveAlong(path, options) end

---Ends a MoveTo or a MoveAlong, with no hook.
function Actor:StopMoving() end

---@return boolean
function Actor:IsMoving() end

---@param enabled boolean
function Actor:SetColliderEnabled(enabled) end

---@return boolean
function Actor:IsColliderEnabled() end

---Of a trigger.
---@return Actor[]
function Actor:GetActorsInside() end

---Aims a projectile anew. It does not hit its source.
---@param direction Point
---@param source? Actor
function Actor:Launch(direction, source) end

-- Montages and melee. docs/montages.md and docs/combat.md are their guides.

---@class PlayOptions
---@field Rate? number
---@field StartSection? string
---@field StartTime? number From the start of that section.
---@field RootMotionScale? number

---@class MontageCallbacks
---@field OnBlendOut? fun()
---@field OnCompleted? fun()
---@field OnInterrupted? fun()
---@field OnCancelled? fun()

---@class PlayAndWaitOptions: PlayOptions, MontageCallbacks
---@field StopWhenAbilityEnds? boolean

---@class Hit
---@field Attacker Actor?
---@field Attack string
---@field Kind "Light"|"Heavy"|"Charge"
---@field Power number What its charge multiplies the damage by.

---@param montage string
---@param options? PlayAndWaitOptions
---@return "completed"|"interrupted"
function Execution:PlayMontageAndWait(montage, options) end

---For the montage that the execution is already playing.
---@param callbacks? MontageCallbacks
---@return ("completed"|"interrupted")?
function Execution:WaitForMontage(callbacks) end

---@param montage string
---@param options? PlayOptions
function Actor:PlayMontage(montage, options) end

---@param blend? number Seconds.
---@return boolean
function Actor:StopMontage(blend) end

---@param section string
---@return boolean
function Actor:JumpToSection(section) end

---@param section string? Nil ends the montage after the present section.
---@return boolean
function Actor:SetNextSection(section) end

---@param seconds number On its timeline.
---@return boolean
function Actor:RewindMontage(seconds) end

---@return string? montage
---@return string? section
---@return number? seconds
function Actor:GetMontage() end
