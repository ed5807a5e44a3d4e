/**
 * The shapes that the API sends. An integer past 2^53 arrives as a bigint.
 *
 * @typedef {Record<string, any>} Json
 * @typedef {number | bigint} Integer
 * @typedef {{name: string, kind: string, version: number} & Json} State
 *
 * @typedef {object} FeedRecord
 * @property {number} position
 * @property {string | null} name
 * @property {string} uid
 * @property {string} kind
 * @property {number | null} version
 * @property {string} type
 * @property {string} time
 * @property {Json} data
 * @property {string | null} command_id
 * @property {Json} metadata
 *
 * @typedef {{left: bigint, top: bigint, width: bigint, height: bigint}} Box
 * @typedef {{x: bigint, y: bigint}} Cell
 *
 * @typedef {object} Visit What an entity's page is opened with.
 * @property {State} state
 * @property {string} uid
 * @property {string | null} parent
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborted when the page is left.
 */

export {};
